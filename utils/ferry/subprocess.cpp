#include "utils/ferry/subprocess.h"

#include "support/error.h"

#include <cstdio>
#include <sstream>

namespace ferry {
namespace {

std::string shell_quoted(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

} // namespace

Outcome capture(const std::vector<std::string> &command) {
  std::string line = "exec";
  for (const std::string &word : command) line += ' ' + shell_quoted(word);
  FILE *pipe = popen((line + " 2>&1").c_str(), "r");
  if (pipe == nullptr) fail("cannot start a shell to run {}", command.front());
  Outcome outcome;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) outcome.output += static_cast<char>(c);
  outcome.succeeded = pclose(pipe) == 0;
  return outcome;
}

std::string indented(const std::string &text, const std::string &indent) {
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) result += indent + line + '\n';
  return result;
}

} // namespace ferry
