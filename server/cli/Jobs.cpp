#include "server/cli/Jobs.h"

#include "server/cli/Options.h"
#include "server/supervision/Child.h"
#include "server/supervision/Heap.h"
#include "server/wire/Frames.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"

#include <fcntl.h>
#include <list>
#include <poll.h>
#include <sstream>
#include <sys/mman.h>
#include <unistd.h>

namespace tlsp {
namespace {

/// A context never frees anything, so a worker that has grown this far makes way for a fresh one.
constexpr size_t kLargestWorker = size_t(1) << 30;

struct Worker {
  int output;
  FrameReader frames;
  std::optional<Child> process;
};

class Pool {
public:
  Pool(ArrayRef<std::string> names, const DialectRegistry &extra,
       function_ref<JobResult(Tools &, size_t)> work)
      : names(names), extra(extra), work(work),
        next(new (mmap(nullptr, sizeof *next, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                       -1, 0)) std::atomic<size_t>) {
    size_t count =
        std::min<size_t>(names.size(), llvm::hardware_concurrency().compute_thread_count());
    for (*next = count; count--;)
      start(count);
  }
  ~Pool() { munmap(next, sizeof *next); }

  JobResult await(size_t index) {
    while (!results.contains(index)) {
      std::vector<pollfd> waits;
      for (Worker &worker : workers)
        waits.push_back({worker.output, POLLIN, 0});
      llvm::sys::RetryAfterSignal(-1, poll, waits.data(), waits.size(), -1);
      auto worker = workers.begin();
      for (pollfd &wait : waits)
        worker = wait.revents && !receive(*worker) ? workers.erase(worker) : std::next(worker);
    }
    return std::move(results.extract(index).mapped());
  }

private:
  void start(size_t first) {
    int ends[2];
    if (pipe(ends) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a worker");
    fcntl(ends[1], F_SETPIPE_SZ, 1 << 20);
    Worker &worker = workers.emplace_back();
    worker.output = ends[0];
    worker.process.emplace(ends[1], [&] { return serve(first, ends[1]); });
    close(ends[1]);
  }

  int serve(size_t index, int output) {
    Child::setProgress(index);
    Tools &tools = *new Tools(extra);
    for (; index < names.size(); Child::setProgress(index = (*next)++)) {
      // What an earlier file left behind may be to blame, so only a fresh worker's death is final.
      Task task(names[index], tools.document.has_value());
      tools.document.reset();
      JobResult result = work(tools, index);
      std::string tag = llvm::formatv("{0} {1} {2}", index, result.status, result.err.size());
      writeAll(output,
               {frameHeader(result.err.size() + result.out.size(), tag), result.err, result.out});
      if (residentBytes() > kLargestWorker)
        break;
    }
    return 0;
  }

  /// False once the worker has ended.
  bool receive(Worker &worker) {
    char buffer[1 << 16];
    if (ssize_t size =
            llvm::sys::RetryAfterSignal(-1, read, worker.output, &buffer[0], sizeof buffer);
        size > 0) {
      worker.frames.feed({buffer, size_t(size)});
      while (std::optional<Frame> frame = worker.frames.take()) {
        size_t index = 0, errSize = 0;
        int status = 0;
        std::istringstream(frame->tag) >> index >> status >> errSize;
        std::string err = frame->body.substr(0, errSize);
        results[index] = {status, std::move(frame->body.erase(0, errSize)), std::move(err)};
      }
      return true;
    }
    close(worker.output);
    Child::Ending ending = worker.process->wait();
    size_t index = worker.process->progress();
    if (!ending.status && index < names.size()) {
      if (ending.blamed && Task(names[index], 0).fate().empty()) {
        start(index);
        return false;
      }
      results[index] = {BadUsageOrIo,
                        {},
                        "tensor-lsp: " + names[index] + ": the worker " + ending.fate +
                            " on this file, which is left as it is\n"};
    }
    if (size_t following = (*next)++; following < names.size())
      start(following);
    return false;
  }

  ArrayRef<std::string> names;
  const DialectRegistry &extra;
  function_ref<JobResult(Tools &, size_t)> work;
  /// Shared with the workers: the first job that none has taken.
  std::atomic<size_t> *next;
  std::list<Worker> workers;
  std::map<size_t, JobResult> results;
};

} // namespace

void runJobs(ArrayRef<std::string> names, const DialectRegistry &extra,
             function_ref<JobResult(Tools &, size_t)> work, function_ref<void(JobResult)> report) {
  Pool pool(names, extra, work);
  bool showsProgress = names.size() > 1 && isatty(STDERR_FILENO);
  for (size_t index = 0; index < names.size(); ++index) {
    if (showsProgress)
      llvm::errs() << "[" << index << "/" << names.size() << " files]";
    JobResult result = pool.await(index);
    if (showsProgress)
      llvm::errs() << "\r\033[K";
    report(std::move(result));
  }
}

} // namespace tlsp
