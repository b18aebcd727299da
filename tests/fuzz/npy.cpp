// .npy files, from a file and from a pipe, which must agree.
#include <cstdlib>
#include <sstream>
#include <string>

#include "runebook/io/npy.hpp"

namespace {

struct Pipe : std::stringbuf {
  using std::stringbuf::stringbuf;
  pos_type seekoff(off_type, std::ios::seekdir, std::ios::openmode) override { return -1; }
};

template <class T, class Source>
Eigen::Index items_in(const std::string& bytes) {
  Source source(bytes);
  std::istream in(&source);
  try {
    return runebook::NpyReader(in).read_matrix<T>().size();
  } catch (const runebook::Error&) {
    return -1;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  if (items_in<double, std::stringbuf>(bytes) != items_in<double, Pipe>(bytes)) std::abort();
  if (items_in<std::int16_t, Pipe>(bytes) > std::ssize(bytes)) std::abort();
  return 0;
}
