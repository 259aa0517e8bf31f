#include "plugin/drivers/remote/server/captured_output.h"

#include "support/os/files.h"

#include <sys/stat.h>

#include <cstdio>

namespace ferry::remote {

CapturedOutput::CapturedOutput() : files_{anonymous_file("ferry-stdout"), anonymous_file("ferry-stderr")} {
  for (const Descriptor &file : files_)
    fcntl(file.get(), F_SETFL, O_APPEND);
}

void CapturedOutput::redirect() {
  dup2(files_[0].get(), STDOUT_FILENO);
  dup2(files_[1].get(), STDERR_FILENO);
  // Line buffering keeps what a kernel has printed, even if that kernel then ends the process.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
}

void CapturedOutput::forward(Channel &channel) {
  std::fflush(stdout);
  for (std::size_t index = 0; index < files_.size(); ++index) {
    const int file = files_.at(index).get();
    off_t &done = (*forwarded_).at(index);
    struct stat status{};
    if (fstat(file, &status) != 0 || status.st_size == done)
      continue;
    std::vector<char> text(std::min<std::size_t>(status.st_size - done, largest_transfer));
    while (done < status.st_size) {
      const ssize_t size = pread(file, text.data(), text.size(), done);
      if (size <= 0)
        break;
      Builder builder;
      const Range payload{address_of(text.data()), static_cast<std::size_t>(size)};
      channel.queue(finish_notice(builder, wire::CreateOutput(builder, STDOUT_FILENO + index)),
                    {&payload, 1});
      done += size;
    }
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, done);
  }
}

} // namespace ferry::remote
