#include "profile/inject/capture/graphs.hpp"

#include <set>

#include "base/library.hpp"

namespace warpgauge::profile {
namespace {

// How the arguments of these calls begin.
struct Instantiation {
  CUgraphExec* executable;
  CUgraph graph;
};
struct GraphUpdate {
  CUgraphExec executable;
  CUgraph graph;
};
template <typename Value>
struct NodeUpdate {
  CUgraphExec executable;
  CUgraphNode node;
  Value value;
};

// Whether each node waits for the one before it, as when they were captured from one stream.
bool is_chain(CUgraph graph, const std::vector<CUgraphNode>& nodes) {
  // From CUDA 12.3 on. The older form refuses a graph with a programmatic dependent launch.
  constexpr const char* kName = "cuGraphGetEdges_v2";
  if (nodes.size() < 2) return true;
  if (cuda_driver().find(kName) == nullptr) return false;
  const Function<CUgraph, CUgraphNode*, CUgraphNode*, std::uint64_t*, std::size_t*> get_edges(
      cuda_driver(), kName);
  std::size_t count = 0;
  get_edges(graph, nullptr, nullptr, nullptr, &count);
  if (count == 0) return false;
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<std::uint64_t> kinds(count);
  get_edges(graph, from.data(), to.data(), kinds.data(), &count);
  std::set<std::pair<CUgraphNode, CUgraphNode>> edges;
  for (std::size_t i = 0; i < count; ++i) edges.emplace(from[i], to[i]);
  return std::ranges::adjacent_find(nodes, [&](CUgraphNode first, CUgraphNode second) {
           return !edges.contains({first, second});
         }) == nodes.end();
}

// Without an address if it has several rows, since they may have gaps.
Span span_of(const CUDA_MEMSET_NODE_PARAMS& fill) {
  return {fill.height > 1 ? 0 : fill.dst, fill.elementSize * fill.width * fill.height};
}

// In the timeline, such a copy cannot be told from those that a capture makes.
bool may_copy_to_host(CUgraphNode node) {
  CUDA_MEMCPY3D copy;  // the driver fills all of it
  WARPGAUGE_DRIVER(cuGraphMemcpyNodeGetParams)(node, &copy);
  return copy.dstMemoryType != CU_MEMORYTYPE_DEVICE;
}

}  // namespace

void Graphs::note_call(std::string_view function, const void* parameters) {
  if (function.starts_with("cuGraphInstantiate")) {
    const auto& made = *static_cast<const Instantiation*>(parameters);
    auto graph = std::make_shared<Graph>(read(made.graph));
    const std::scoped_lock lock(mutex_);
    graphs_[*made.executable] = std::move(graph);
  } else if (function == "cuGraphExecDestroy") {
    const std::scoped_lock lock(mutex_);
    graphs_.erase(*static_cast<const CUgraphExec*>(parameters));
  } else if (function.starts_with("cuGraphExec") || function == "cuGraphNodeSetEnabled") {
    if (const auto graph = find(*static_cast<const CUgraphExec*>(parameters)))
      update(*graph, function, parameters);
  }
}

std::shared_ptr<Graph> Graphs::find(CUgraphExec executable) {
  const std::scoped_lock lock(mutex_);
  const auto found = graphs_.find(executable);
  return found == graphs_.end() ? nullptr : found->second;
}

// XLA gives a graph new buffers in every step.
void Graphs::update(Graph& graph, std::string_view function, const void* parameters) {
  const auto node_of = [&](const auto& call) {
    return std::ranges::find(graph.nodes, call.node, &Graph::Node::handle);
  };
  if (function == "cuGraphExecKernelNodeSetParams_v2") {
    const auto& call = *static_cast<const NodeUpdate<const CUDA_KERNEL_NODE_PARAMS*>*>(parameters);
    if (const auto node = node_of(call); node != graph.nodes.end())
      return read_kernel(*call.value, *node);
  } else if (function == "cuGraphExecChildGraphNodeSetParams") {
    const auto& call = *static_cast<const NodeUpdate<CUgraph>*>(parameters);
    if (const auto node = node_of(call); node != graph.nodes.end())
      return read_child(call.value, graph, *node);
  } else if (function == "cuGraphExecMemsetNodeSetParams") {
    const auto& call = *static_cast<const NodeUpdate<const CUDA_MEMSET_NODE_PARAMS*>*>(parameters);
    if (const auto node = node_of(call); node != graph.nodes.end()) {
      node->fills = {span_of(*call.value)};
      return;
    }
  } else if (function.starts_with("cuGraphExecUpdate")) {
    Graph updated = read(static_cast<const GraphUpdate*>(parameters)->graph);
    // Later calls still name the nodes of the graph that was instantiated.
    for (std::size_t i = 0; i < std::min(graph.nodes.size(), updated.nodes.size()); ++i)
      updated.nodes[i].handle = graph.nodes[i].handle;
    graph.nodes = std::move(updated.nodes);
    if (updated.is_known) return;
  } else if (function != "cuGraphExecKernelNodeSetParams" &&
             function != "cuGraphExecNodeSetParams" && function != "cuGraphNodeSetEnabled") {
    return;  // it changes no kernel and no memset
  }
  graph.is_known = false;
}

Graph Graphs::read(CUgraph graph) {
  constexpr int kConditional = 13;  // CU_GRAPH_NODE_TYPE_CONDITIONAL, from 12.3
  std::size_t count = 0;
  WARPGAUGE_DRIVER(cuGraphGetNodes)(graph, nullptr, &count);
  std::vector<CUgraphNode> handles(count);
  if (count > 0) WARPGAUGE_DRIVER(cuGraphGetNodes)(graph, handles.data(), &count);
  Graph found{.is_known = is_chain(graph, handles)};
  for (CUgraphNode handle : handles) {
    Graph::Node& node = found.nodes.emplace_back(Graph::Node{handle});
    CUgraphNodeType type{};
    WARPGAUGE_DRIVER(cuGraphNodeGetType)(handle, &type);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      WARPGAUGE_DRIVER(cuGraphChildGraphNodeGetGraph)(handle, &child);
      read_child(child, found, node);
    } else if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      CUDA_KERNEL_NODE_PARAMS kernel{};
      WARPGAUGE_DRIVER(cuGraphKernelNodeGetParams)(handle, &kernel);
      read_kernel(kernel, node);
    } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
      CUDA_MEMSET_NODE_PARAMS fill{};
      WARPGAUGE_DRIVER(cuGraphMemsetNodeGetParams)(handle, &fill);
      node.fills = {span_of(fill)};
    } else if (static_cast<int>(type) == kConditional ||
               (type == CU_GRAPH_NODE_TYPE_MEMCPY && may_copy_to_host(handle))) {
      found.is_known = false;
    }
  }
  return found;
}

void Graphs::read_child(CUgraph child, Graph& parent, Graph::Node& node) {
  Graph inner = read(child);
  parent.is_known = parent.is_known && inner.is_known;
  node = {node.handle};
  for (Graph::Node& each : inner.nodes) {
    std::ranges::move(each.launches, std::back_inserter(node.launches));
    std::ranges::move(each.fills, std::back_inserter(node.fills));
  }
}

void Graphs::read_kernel(const CUDA_KERNEL_NODE_PARAMS& kernel, Graph::Node& node) {
  std::array<CUlaunchAttribute, 3> attributes{
      {{.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION},
       {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE},
       {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE}}};
  for (CUlaunchAttribute& each : attributes) {
    WARPGAUGE_DRIVER(cuGraphKernelNodeGetAttribute).attempt(node.handle, each.id, &each.value);
  }
  std::optional<Launch> launch = describe(
      {kernel.func != nullptr ? kernel.func : reinterpret_cast<CUfunction>(kernel.kern),
       {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ, kernel.blockDimX, kernel.blockDimY,
        kernel.blockDimZ, kernel.sharedMemBytes, nullptr, attributes.data(), attributes.size()},
       kernel.kernelParams,
       kernel.extra},
      nullptr, *modules_);
  node.launches.clear();
  if (launch) node.launches.push_back(std::move(*launch));
}

}  // namespace warpgauge::profile
