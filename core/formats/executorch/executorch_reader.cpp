#include "core/formats/executorch/executorch_reader.h"

#include "core/formats/executorch/method.h"

namespace shapescope::executorch {
namespace {

Model readTensors(const InputFile& file) {
    ModelBuilder builder("executorch");
    builder.addGraph("weights", GraphKind::Main);
    for (const auto& [name, entry] : readDataFile(file)) {
        StoredTensor tensor = entry.tensor.value_or(StoredTensor{DType::UInt8, {entry.place.length.value_or(0)}});
        if (entry.place.length >= bytesOf(tensor.dtype, tensor.elementCount()))
            tensor.place = std::make_shared<DataPlace>(entry.place);
        if (!tensor.place && builder.model().readerNotices.empty())
            builder.notice(
                Severity::Warning, RuleId::TruncatedFile,
                fmt::format("The file is cut short at byte {}: the data of {} is missing.", file.bytes().size(), name));
        builder.addWeight(builder.value(Model::kMainGraph, name), std::move(tensor));
    }
    return builder.finish();
}

} // namespace

bool recognise(std::string_view head, const std::filesystem::path& /*path*/) {
    return isProgram(head) || hasMark(head, "FT01");
}

std::filesystem::path programOf(std::string_view head, const std::filesystem::path& path) {
    if (!hasMark(head, "FT01")) return {};
    const std::shared_ptr<const Neighbours> beside = neighboursOf(path);
    return beside->programs.size() == 1 ? path.parent_path() / beside->programs[0] : std::filesystem::path();
}

Model read(const InputFile& file, const Progress& progress) {
    if (hasMark(file.bytes(), "FT01")) return readTensors(file);
    ModelBuilder builder("executorch");
    std::string_view bytes = file.bytes();
    if (hasMark(bytes, "BP0")) {
        const auto& bundle = flat::verified<wire::Bundle>(bytes, "the bundle");
        for (const wire::TestSuite* suite : flat::items(bundle.suites()))
            builder.model().metadata.emplace_back("tests of " + flat::text(suite->method()),
                                                  std::to_string(flat::count(suite->cases())));
        bytes = flat::bytes(bundle.program());
    }
    if (!hasMark(bytes, "ET12")) throw Error("the program is not of ExecuTorch's version ET12");
    ProgramFile program(file, bytes, builder);
    // The main graph is `forward`, or failing that the first method that computes anything.
    std::vector<const wire::Method*> methods;
    std::ranges::copy(flat::items(program.program().methods()), std::back_inserter(methods));
    if (methods.empty()) throw Error("the program has no method");
    const auto main = std::ranges::min_element(methods, {}, [](const wire::Method* method) {
        return flat::text(method->name()) == "forward"                                 ? 0
               : flat::count(method->kernels()) + flat::count(method->delegates()) > 0 ? 1
                                                                                       : 2;
    });
    std::rotate(methods.begin(), main, main + 1);
    for (const wire::Method* method : methods) readMethod(program, *method, builder, progress);
    program.finish();
    return builder.finish();
}

} // namespace shapescope::executorch
