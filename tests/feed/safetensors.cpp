#include "runebook/io/safetensors.hpp"

#include "runebook/text_embedding.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace safetensors {

using namespace runebook;
using namespace std::string_literals;
using support::says;

std::string file_of(const std::string& header, const std::string& data) {
  return std::string{static_cast<char>(header.size() % 256),
                     static_cast<char>(header.size() / 256)} +
         std::string(6, '\0') + header + data;
}

// The header has the layout that the safetensors package writes. Layers of every later release must
// open from it.
const std::string header =
    R"({"__metadata__":{"format":"pt"},)"
    R"("steps":{"dtype":"I64","shape":[],"data_offsets":[0,8]},)"
    R"("bias":{"dtype":"F64","shape":[1],"data_offsets":[8,16]},)"
    R"("text.in._extra_state":{"dtype":"I32","shape":[8],"data_offsets":[16,48]},)"
    R"("empty":{"dtype":"F32","shape":[0,4],"data_offsets":[48,48]},)"
    R"("text.in.weight":{"dtype":"BF16","shape":[3,1],"data_offsets":[48,54]},)"
    R"("half":{"dtype":"F16","shape":[1,1,2],"data_offsets":[54,58]}}   )";
const std::string data = std::string(14, '\0') + "\x04\xC0"s +
                         "2\0\0\0-\0\0\0g\0\0\0r\0\0\0a\0\0\0m\0\0\0:\0\0\0003\0\0\0"s +
                         "\x80\x3F\x00\x40\x80\x40"s + "\x00\x3C\x00\xB8"s;

TEST_CASE("tensors and layers are read by name from a model's file") {
  const support::ScratchFolder folder;
  save_file(folder / "model", file_of(header, data));
  Safetensors file(folder / "model");
  CHECK(file.names().size() == 6);
  CHECK(file.metadata("format") == "pt");
  CHECK_THROWS_WITH(file.metadata("labels"), says("the metadata has no 'labels'"));
  CHECK(file.matrix("bias") == Matrix<float>{{-2.5}});
  CHECK(file.matrix("half") == Matrix<float>{{1, -0.5}});
  CHECK(file.matrix("empty").size() == 0);
  CHECK_THROWS_WITH(file.matrix("steps"), says("model: the tensor 'steps' holds 'I64'"));
  CHECK_THROWS_WITH(file.matrix("other"), says("no tensor has the name"));
  CHECK(TextEmbedding::load(file, "text.in")("ab") == Matrix<float>{{1}, {1}});
  CHECK_THROWS_WITH(TextEmbedding::load(file), says("the file has 'text.in'"));
}

TEST_CASE("a damaged safetensors file is refused with its cause") {
  const support::ScratchFolder folder;
  const auto open = [&](const std::string& bytes) {
    std::ofstream(folder / "model", std::ios::binary) << bytes;
    return TextEmbedding::load(folder / "model", "text.in");
  };
  const std::string whole = file_of(header, data);
  for (std::size_t size = 0; size < whole.size(); size += 7)
    CHECK_THROWS_AS(open(whole.substr(0, size)), FileError);
  CHECK_THROWS_WITH(open(whole.substr(0, whole.size() - 1)), says("is truncated"));
  CHECK_THROWS_WITH(open(whole + ' '), says("is too long"));
  CHECK_THROWS_WITH(open("PK\3\4 and more"), says("as torch.save writes"));
  CHECK_THROWS_WITH(open("\xFF\xFF\xFF\xFF\0\0\0\0{}"s), says("past the limit"));
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"[8,16]", "[7,16]", "overlap or leave a gap at byte 7"},
           {"[8,16]", "[16,8]", "lacks two ascending data_offsets"},
           {"\"bias\"", "\"half\"", "two tensors have the name"},
           {"[3,1]", "[3,9]", "has 6 bytes, and its shape"},
           {"[3,1]", "[1,3]", "need a row for each of the code's 3 columns"},
           {"\x80\x3F", "\xC0\x7F", "item 0 of the tensor 'text.in.weight' is not finite"},
           {"g\0\0\0"s, "x\0\0\0"s, "expected a part such as"},
           {"[48,54]}", "[48,54]]", "at offset"}}) {
    std::string damaged = whole;
    CHECK_THROWS_WITH(open(damaged.replace(whole.rfind(from), from.size(), to)), says(cause));
  }
  CHECK_THROWS_AS(Safetensors(folder / "missing"), AccessError);
}

}  // namespace safetensors
