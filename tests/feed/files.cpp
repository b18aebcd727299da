#include <filesystem>

#include "runebook/io/settings.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace files {

using namespace runebook;
namespace fs = std::filesystem;

TEST_CASE("saving replaces a file whole, under any name, and leaves nothing behind") {
  const support::ScratchFolder scratch;
  const fs::path folder = scratch / u8"模型";
  fs::create_directories(folder / "full" / "x");
  for (const char* content : {"an earlier text", "new\r\n\x1A"}) {
    save_file(folder / u8"词", content);
    CHECK(read_settings_file(folder / u8"词") == content);
  }
  CHECK_THROWS_WITH(save_file(folder / "full", ""), support::says("模型"));
  CHECK_THROWS_AS(save_file(folder / "missing" / "file", ""), FileError);
  CHECK_THROWS_AS(save_file("", ""), FileError);
  CHECK(std::distance(fs::directory_iterator(folder), {}) == 2);
}

#ifdef __linux__
TEST_CASE("saving keeps a link and the permissions, and writes through a descriptor") {
  const support::ScratchFolder folder;
  fs::create_symlink("real", folder / "link");
  save_file(folder / "link", "first");
  fs::permissions(folder / "real", fs::perms::owner_all);
  save_file(folder / "link", "second");
  CHECK(fs::status(folder / "real").permissions() == fs::perms::owner_all);
  std::FILE* const log = std::fopen((folder / "real").c_str(), "a");
  save_file(fmt::format("/dev/fd/{}", fileno(log)), " and third");
  std::fclose(log);
  CHECK(read_settings_file(folder / "real") == "second and third");
}
#endif

}  // namespace files
