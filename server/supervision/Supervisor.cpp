#include "server/supervision/Supervisor.h"

#include "server/supervision/Child.h"
#include "server/supervision/Journal.h"
#include "server/wire/Frames.h"
#include "llvm/Support/raw_ostream.h"

#include <utility> // Asio 1.74 uses std::exchange without it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>

// From the linker: the read-only part of the program.
extern "C" char __executable_start[], etext[];

namespace tlsp {
namespace {

namespace asio = boost::asio;
using Descriptor = asio::posix::stream_descriptor;
using boost::system::error_code;

constexpr int kPipeSize = 1 << 20;
/// So many deaths in a row, with nothing to blame and nothing said, mean that no worker can start.
constexpr unsigned kMostBarrenStarts = 20;

/// Writes at once what the reader has room for, and the rest when it has.
class Outlet {
public:
  Outlet(asio::io_context &io, int descriptor) : stream(io, descriptor) {
    stream.non_blocking(true);
  }

  void send(StringRef bytes) {
    if (queue.empty())
      bytes = bytes.drop_front(write(bytes));
    if (bytes.empty())
      return;
    queue.push_back(bytes.str());
    if (queue.size() == 1)
      await();
  }
  /// Calls `action` once all is written, or the reader has gone.
  void whenDrained(std::function<void()> action) {
    if (queue.empty())
      return action();
    drained = std::move(action);
  }
  void close() { stream.close(); }

private:
  size_t write(StringRef bytes) {
    error_code error;
    size_t written = stream.write_some(asio::buffer(bytes.data(), bytes.size()), error);
    return error && error != asio::error::would_block ? bytes.size() : written;
  }

  void await() {
    stream.async_wait(Descriptor::wait_write, [this, alive = std::weak_ptr(lifetime)](error_code) {
      if (alive.expired())
        return;
      while (!queue.empty() &&
             (sent += write(StringRef(queue.front()).drop_front(sent))) == queue.front().size()) {
        queue.pop_front();
        sent = 0;
      }
      if (!queue.empty())
        await();
      else if (drained)
        std::exchange(drained, nullptr)();
    });
  }

  Descriptor stream;
  std::deque<std::string> queue;
  size_t sent = 0;
  std::function<void()> drained;
  std::shared_ptr<int> lifetime = std::make_shared<int>();
};

class Supervisor {
public:
  explicit Supervisor(function_ref<int(int, int)> serve) : serve(serve) {}

  int run() {
    start();
    readClient();
    watchClient();
    io.run();
    return status;
  }

private:
  using Buffer = std::array<char, 1 << 16>;
  struct Worker {
    Worker(asio::io_context &io, int input, int output) : input(io, input), output(io, output) {}
    Outlet input;
    Descriptor output;
    FrameReader frames;
    std::optional<Child> process;
  };

  void start() {
    int down[2], up[2];
    if (pipe(down) != 0 || pipe(up) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a worker");
    for (int end : {down[1], up[1]})
      fcntl(end, F_SETPIPE_SZ, kPipeSize);
    worker = std::make_unique<Worker>(io, down[1], up[0]);
    worker->process.emplace(ArrayRef<int>{down[0], up[1]}, [&] {
      // Whatever MLIR prints must not end up among the frames.
      dup2(STDERR_FILENO, STDOUT_FILENO);
      return serve(down[0], up[1]);
    });
    close(down[0]);
    close(up[1]);
    readWorker();
  }

  /// Bytes go on to the worker as they come; the journal reads them while the worker works.
  void readClient() {
    fromClient.async_read_some(asio::buffer(clientBuffer), [this](error_code error, size_t size) {
      if (error) {
        clientGone = true;
        return endInput();
      }
      StringRef bytes(clientBuffer.data(), size);
      worker->input.send(bytes);
      clientFrames.feed(bytes);
      worker->input.whenDrained([this] { catchUp(); });
      readClient();
    });
  }

  void endInput() {
    worker->input.whenDrained([this] { worker->input.close(); });
  }

  void catchUp() {
    while (std::optional<Frame> frame = clientFrames.take())
      journal.record(std::move(frame->body));
  }

  void readWorker() {
    worker->output.async_read_some(asio::buffer(workerBuffer),
                                   [this](error_code error, size_t size) {
                                     if (error)
                                       return onWorkerEnd();
                                     worker->frames.feed({workerBuffer.data(), size});
                                     while (std::optional<Frame> frame = worker->frames.take()) {
                                       if (frame->tag == replayTag)
                                         continue;
                                       barrenStarts = 0;
                                       toClient.send(frameHeader(frame->body.size()) + frame->body);
                                       if (!frame->tag.empty()) {
                                         catchUp();
                                         journal.answered(frame->tag);
                                       }
                                     }
                                     readWorker();
                                   });
  }

  void onWorkerEnd() {
    Child::Ending ending = worker->process->wait();
    if (ending.status && *ending.status != kReplaceWorker)
      return finish(*ending.status);
    if (!ending.status)
      llvm::errs() << "tensor-lsp: the worker " << ending.fate << "; starting another\n";
    if (!ending.blamed && !ending.status && ++barrenStarts > kMostBarrenStarts)
      return finish(EXIT_FAILURE);
    start();
    catchUp();
    Journal::Replay replay = journal.replay();
    toClient.send(replay.toClient);
    worker->input.send(replay.toWorker += clientFrames.unfinished());
    if (clientGone)
      endInput();
  }

  /// A client's helpers can keep our input open after it has gone. One in another PID namespace
  /// is never seen, and so never missed.
  void watchClient() {
    timer.expires_after(std::chrono::seconds(1));
    timer.async_wait([this](error_code) {
      std::optional<int> pid = journal.clientProcess();
      bool present = pid && (kill(*pid, 0) == 0 || errno == EPERM);
      if (std::exchange(clientSeen, present) && !present)
        io.stop();
      watchClient();
    });
  }

  void finish(int code) {
    status = code;
    toClient.whenDrained([this] { io.stop(); });
  }

  function_ref<int(int, int)> serve;
  asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};
  Descriptor fromClient{io, STDIN_FILENO};
  Outlet toClient{io, STDOUT_FILENO};
  asio::steady_timer timer{io};
  Buffer clientBuffer, workerBuffer;
  FrameReader clientFrames;
  Journal journal;
  const std::string replayTag = dump(Journal::kReplayId);
  std::unique_ptr<Worker> worker;
  unsigned barrenStarts = 0;
  bool clientGone = false, clientSeen = false;
  int status = EXIT_FAILURE;
};

} // namespace

int supervise(function_ref<int(int, int)> serve) {
  std::signal(SIGPIPE, SIG_IGN);
  for (int end : {STDIN_FILENO, STDOUT_FILENO})
    fcntl(end, F_SETPIPE_SZ, kPipeSize);
  // Starting up touched code all over LLVM, none of which this process runs again.
  madvise(__executable_start, llvm::alignDown(etext - __executable_start, getpagesize()),
          MADV_DONTNEED);
  return Supervisor(serve).run();
}

} // namespace tlsp
