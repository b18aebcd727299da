// File descriptors, and stream buffers over them that throw with the file's name when a call fails.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <streambuf>

#include "tool/common.hpp"

namespace tool {

/// Owns a descriptor, or holds -1. The tool opens all of its own with O_CLOEXEC, which tells them
/// from those that it inherited.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const fs::path& path, int flags, mode_t mode = 0)
      : number_(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode)) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  static Descriptor copy_of(int inherited) {
    return Descriptor(fcntl(inherited, F_DUPFD_CLOEXEC, 3));
  }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// Buffers the reads or the writes of one descriptor, but not both.
class FileBuffer : public std::streambuf {
 public:
  FileBuffer(Descriptor file, fs::path name) : file_(std::move(file)), name_(std::move(name)) {}

  [[nodiscard]] int descriptor() const { return file_.get(); }
  /// What to call the file in messages.
  [[nodiscard]] const fs::path& name() const { return name_; }

 protected:
  /// Waits only for the first bytes, so that a slow pipe is handled as it arrives.
  int_type underflow() override {
    const std::size_t size =
        transfer(POLLIN, [&] { return read(descriptor(), buffer_.data(), buffer_.size()); });
    setg(buffer_.data(), buffer_.data(), buffer_.data() + size);
    return size == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_[0]);
  }

  int_type overflow(int_type byte) override {
    sync();
    return byte == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(byte));
  }

  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    if (size < std::ssize(buffer_)) return std::streambuf::xsputn(bytes, size);
    sync();
    write_all(bytes, bytes + size);
    return size;
  }

  int sync() override {
    write_all(pbase(), pptr());
    setp(buffer_.data(), buffer_.data() + buffer_.size());
    return 0;
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode) override {
    if (pbase() != nullptr) sync();
    const int whence =
        from == std::ios::beg ? SEEK_SET : (from == std::ios::end ? SEEK_END : SEEK_CUR);
    const off_t position =
        lseek(descriptor(), offset - (whence == SEEK_CUR ? egptr() - gptr() : 0), whence);
    if (position >= 0) setg(nullptr, nullptr, nullptr);
    return position;
  }

  pos_type seekpos(pos_type position, std::ios::openmode mode) override {
    return seekoff(position, std::ios::beg, mode);
  }

  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 18);

 private:
  /// Repeats a call that was interrupted, or that found a non-blocking descriptor not ready.
  template <class Call>
  std::size_t transfer(short event, const Call& call) {
    while (true) {
      if (const ssize_t size = call(); size >= 0) return static_cast<std::size_t>(size);
      if (errno != EAGAIN && errno != EINTR)
        runebook::fail_on_file(event == POLLIN ? "read" : "write", name_);
      pollfd wanted{descriptor(), event, 0};
      poll(&wanted, 1, -1);
    }
  }

  void write_all(const char* next, const char* end) {
    while (next != end)
      next += transfer(POLLOUT, [&] { return write(descriptor(), next, end - next); });
  }

  Descriptor file_;
  fs::path name_;
};

}  // namespace tool
