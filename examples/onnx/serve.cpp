// Serves the model that train.py exported. It prints a line of JSON with the logits of each text.
#include <onnxruntime_cxx_api.h>

#include <fmt/ranges.h>
#include <iostream>

#include <runebook/tokenizer.hpp>

int main(int argc, char** argv) try {
  if (argc < 4) {
    std::cerr << "usage: serve MODEL.onnx TOKENIZER TEXT...\n";
    return 2;
  }
  const runebook::Tokenizer tokenizer = runebook::Tokenizer::load(argv[2]);
  const runebook::Batch batch = tokenizer.encode(std::span(argv + 3, argv + argc));
  // The model was exported with the tensors of `collate`, which are all int64.
  std::vector<std::int64_t> ids(batch.ids.begin(), batch.ids.end());
  const std::vector<std::uint8_t> flags = batch.mask();
  std::vector<std::int64_t> mask(flags.begin(), flags.end());

  // The tensors refer to that memory.
  const std::array<std::int64_t, 2> shape = {std::ssize(batch),
                                             static_cast<std::int64_t>(batch.width)};
  const auto cpu = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  const std::array inputs = {
      Ort::Value::CreateTensor(cpu, ids.data(), ids.size(), shape.data(), 2),
      Ort::Value::CreateTensor(cpu, mask.data(), mask.size(), shape.data(), 2)};

  const Ort::Env environment;
  Ort::Session session(environment, std::filesystem::path(argv[1]).c_str(), Ort::SessionOptions());
  constexpr std::array input_names = {"input_ids", "attention_mask"};
  constexpr std::array output_names = {"logits"};
  const std::vector<Ort::Value> outputs = session.Run(
      Ort::RunOptions(), input_names.data(), inputs.data(), inputs.size(), output_names.data(), 1);

  const std::size_t count = outputs[0].GetTensorTypeAndShapeInfo().GetElementCount();
  const auto logits =
      runebook::as_rows(outputs[0].GetTensorData<float>(), count, count / batch.size());
  for (Eigen::Index i = 0; i < logits.rows(); ++i) {
    fmt::print("[{}]\n", fmt::join(std::span(logits.row(i).data(), logits.cols()), ", "));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
