// Works through files in supervised worker processes, one for each core.
#pragma once

#include "analysis/ir/Reader.h"
#include "rewrites/Engine.h"

namespace tlsp {

/// What a worker keeps from one file to the next.
struct Tools {
  explicit Tools(const DialectRegistry &extra) : reader(extra) {}
  Reader reader;
  Engine engine;
  /// The file in hand. The last one is never taken apart: the process ends instead.
  std::optional<Document> document;
};

struct JobResult {
  int status = 0;
  std::string out, err;
};

/// Calls `work` in a worker for each of `names`, again after a death that got something
/// quarantined, and `report` in this process with each result, in order. On a terminal it shows
/// progress.
void runJobs(ArrayRef<std::string> names, const DialectRegistry &extra,
             function_ref<JobResult(Tools &, size_t index)> work,
             function_ref<void(JobResult)> report);

} // namespace tlsp
