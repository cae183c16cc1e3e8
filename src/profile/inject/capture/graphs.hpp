// The launches in the graphs that a program has instantiated, with their present arguments.
#pragma once

#include <map>

#include "profile/inject/capture/launches.hpp"

namespace warpgauge::profile {

// The driver lets only one thread at a time use a graph, so it needs no lock.
struct Graph {
  struct Node {
    CUgraphNode handle;
    std::vector<Launch> launches;  // several for a child graph
    std::vector<Span> fills;
  };
  std::vector<Node> nodes;
  // Whether its nodes run in this order, and with these arguments.
  bool is_known = true;
  bool has_run = false;
};

class Graphs {
 public:
  explicit Graphs(Modules& modules) : modules_(&modules) {}

  // Of a driver function that has succeeded.
  void note_call(std::string_view function, const void* parameters);
  // Null if it was not seen being instantiated.
  std::shared_ptr<Graph> find(CUgraphExec executable);

 private:
  Graph read(CUgraph graph);
  void read_child(CUgraph child, Graph& parent, Graph::Node& node);
  void read_kernel(const CUDA_KERNEL_NODE_PARAMS& kernel, Graph::Node& node);
  void update(Graph& graph, std::string_view function, const void* parameters);

  Modules* modules_;
  std::mutex mutex_;
  std::map<CUgraphExec, std::shared_ptr<Graph>> graphs_;
};

}  // namespace warpgauge::profile
