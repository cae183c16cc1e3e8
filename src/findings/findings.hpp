// Questions about GPU memory, answered from a result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "warpgauge/result.hpp"

namespace warpgauge::findings {

struct Answer {
  std::vector<std::string> sentences;  // the first is the short form
  std::string advice;
  double value = 0;
};

struct Finding {
  std::string id;
  std::string question;
  std::string unit;    // of the answer's value
  std::string kernel;  // the file to copy from
  std::optional<Answer> answer;
  std::vector<std::string> cases;  // that the answer rests on
  std::string missing;             // why there is no answer, and what to run if that would help
};

// All findings if `ids` is empty. Throws for an id that does not exist.
std::vector<Finding> explain(const Result& result, const std::vector<std::string>& ids = {});

}  // namespace warpgauge::findings
