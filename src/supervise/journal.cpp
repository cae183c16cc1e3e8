// A line is a letter for the event, then a result file that holds only the event's own part.
#include "supervise/journal.hpp"

#include <cerrno>
#include <system_error>

#include <unistd.h>

namespace warpgauge::supervise {
namespace {

enum Kind : char { kDescribe = 'D', kBegin = 'B', kFinish = 'F', kNotice = 'N', kGiveUp = 'G' };

}  // namespace

void Journal::describe(const Result& header) const { append(kDescribe, header); }
void Journal::begin(const CaseRecord& record) const { append(kBegin, {.cases = {record}}); }
void Journal::finish(const CaseRecord& record) const { append(kFinish, {.cases = {record}}); }

void Journal::notice(const std::string& message) const {
  append(kNotice, {.cases = {{.reason = message}}});
}

void Journal::give_up(const std::string& reason) const {
  append(kGiveUp, {.cases = {{.reason = reason}}});
}

void Journal::append(char kind, const Result& result) const {
  const std::string line = kind + to_json(result, Layout::one_line);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot write the journal");
    }
    if (written > 0) rest.remove_prefix(written);
  }
}

void Replay::apply(std::string_view line) {
  Result event = parse_result(line.substr(1));
  if (line[0] == kDescribe && !described) {
    result = std::move(event);
    described = true;
  } else if (line[0] == kBegin) {
    unfinished = std::move(event.cases.at(0));
  } else if (line[0] == kFinish) {
    result.cases.push_back(std::move(event.cases.at(0)));
    unfinished.reset();
  } else if (line[0] == kNotice) {
    notices.insert(event.cases.at(0).reason.value_or(""));
  } else if (line[0] == kGiveUp) {
    gave_up = event.cases.at(0).reason;
  }
}

}  // namespace warpgauge::supervise
