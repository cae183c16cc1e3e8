// The replays of one launch: as it was, counted, and altered.
#pragma once

#include "profile/diagnose/kernel_code.hpp"
#include "profile/diagnose/lab.hpp"
#include "profile/replay/choice.hpp"
#include "profile/replay/replayer.hpp"
#include "profile/replay/tensor_maps.hpp"

namespace warpgauge::profile {

class Experiments : public Lab {
 public:
  // `median_ns` is the time of the launches that the target stands for.
  Experiments(Replayer& replayer, const Target& target, const Device& gpu, double median_ns);

  [[nodiscard]] unsigned block_step() const { return order_.block_step; }
  [[nodiscard]] bool starts_cold() const {
    return order_.cache == CacheState::flushed || order_.cache == CacheState::clean;
  }
  // With the experiments that count.
  [[nodiscard]] Replay outcome() const;

  // These come in this order. The first gives the trace, or else an error.
  Reply count();
  // Without `code` there are no experiments. False unless the replay took the launch's time.
  bool reproduce(const KernelCode* code);
  // The same tensors with their directions; none if one is written only in part. Whatever is not
  // written is taken to be read.
  std::vector<MappedTensor> with_directions(std::vector<MappedTensor> tensors);
  std::optional<Timed> time_with(const std::string& name, const Changes& changes) override;
  std::optional<double> time_empty() override;
  std::optional<double> time_in_grid(const std::array<int, 3>& grid) override;
  std::optional<double> time_at_occupancy(const std::string& name, int blocks_per_sm) override;
  [[nodiscard]] bool has_time() const override;
  // Counts the named experiments, and strikes out any whose other accesses no longer run as often
  // as they did. That catches what the data-flow pass cannot see, such as two arguments that point
  // to one array. Returns whether it struck one out.
  bool check_paths(const std::set<std::string>& names);

 private:
  struct Made {
    std::string name;
    Order order;
    std::optional<double> ns;
    bool is_checked = false;
  };

  std::optional<double> time_of(const std::string& name, const Order& order);
  std::optional<double> median_in(const Order& order);

  Replayer* replayer_;
  const Device* gpu_;
  double own_ns_;
  double median_ns_;
  const Capture* capture_;
  Order order_;
  const KernelCode* code_ = nullptr;
  std::optional<Trace> trace_;
  Replay replay_;
  std::string error_;
  std::vector<Made> made_;
  int failures_ = 0;
  double spent_ns_ = 0;
};

}  // namespace warpgauge::profile
