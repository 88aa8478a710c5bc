#include "core/edit/saver.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/edit/onnx/editor.h"
#include "core/edit/onnx/external_data.h"
#include "core/formats/onnx/onnx_reader.h"
#include "core/formats/wrapped.h"
#include "core/io/json_file.h"
#include "core/io/staged_files.h"

namespace shapescope::onnx {
namespace {

/// The graph JSON of an ONNX model has that format too, but none of the file's records.
bool isGraphJson(const std::filesystem::path& file) {
    constexpr Int kTellingBytes = 64;
    return startsLikeJson(readPart(file, 0, kTellingBytes));
}

bool acceptsDocument(const Document& document) {
    return document.model().format == "onnx" && !isGraphJson(document.file());
}

void requireSameModel(const Model& shown, const Model& onDisk) {
    if (!std::ranges::equal(shown.nodes, onDisk.nodes, {}, &Node::op, &Node::op) ||
        !std::ranges::equal(shown.values, onDisk.values, {}, &Value::name, &Value::name)) {
        throw Error("the file has changed since it was opened; open it again");
    }
}

/// A what-if of the document is no part of the file.
KnownErrors errorsOfOriginal(const Document& document, Draft& draft) {
    if (document.inference().assumptions == Assumptions())
        return {document.model(), document.inference(), document.findings()};
    return {draft.model(), draft.inference(), findingsOf(draft.model(), draft.inference())};
}

/// Long stretches that are as they were go from file to file, so that the mapping is not touched.
void writeRecords(Draft& draft, StreamedFile& file) {
    constexpr std::size_t kCopiedFrom = std::size_t{64} << 10U;
    const std::string_view source = draft.source().bytes();
    std::string_view unchanged;
    const auto flush = [&] {
        if (unchanged.size() < kCopiedFrom) {
            file.write(unchanged);
        } else {
            file.copy(draft.source().path(), unchanged.data() - source.data(), std::ssize(unchanged));
        }
        unchanged = {};
    };
    draft.file().write([&](std::string_view part) {
        const bool isOld = liesWithin(part, source);
        if (!isOld || part.data() != unchanged.data() + unchanged.size()) flush();
        if (isOld) {
            unchanged = {unchanged.empty() ? part.data() : unchanged.data(), unchanged.size() + part.size()};
        } else {
            file.write(part);
        }
    });
    flush();
}

void stageCopy(const SaveRequest& request, Draft& draft, StagedFiles& staged) {
    const std::filesystem::path dataPath = request.output.string() + ".data";
    const DataFile data(draft, dataPath.filename().string());
    const auto total = static_cast<std::size_t>(draft.file().size() + data.size());
    std::size_t done = 0;
    const auto advance = [&](Int bytes) {
        done += static_cast<std::size_t>(bytes);
        request.progress.report("Saving", done, total);
    };
    if (data.isNeeded()) {
        refuseOriginal(request.document, dataPath);
        StreamedFile file(staged.add(dataPath), dataPath.string(), advance);
        data.write(file);
        file.finish();
    }
    StreamedFile file(staged.stagedMain(), request.output.string(), advance);
    writeRecords(draft, file);
    file.finish();
}

void stagePreview(const SaveRequest& request, Draft& draft, const StagedFiles& staged) {
    constexpr Int kMostBytesWithWeights = Int{16} << 20;
    detachExternalData(draft);
    StreamedFile file(staged.stagedMain(), request.output.string(), [&](Int) { request.progress.throwIfCancelled(); });
    if (draft.file().size() <= kMostBytesWithWeights) {
        writeRecords(draft, file);
    } else {
        file.write(draft.withoutWeights());
    }
    file.finish();
}

void checkWritten(const std::filesystem::path& path, const KnownErrors& known, const Progress& progress) {
    const Model copy = read(InputFile(path), progress);
    known.refuseOthers(copy, findingsOf(copy, infer(copy, {}, progress)));
}

SaveReport saveRecords(const SaveRequest& request) {
    const Unwrapped original(request.document.file(), request.progress);
    if (isGraphJson(original.file())) throw Error("saving is for ONNX models, and this is only the graph of one");
    StagedFiles staged(request.output);
    auto draft = std::make_unique<Draft>(original.file(), request.progress);
    requireSameModel(request.document.model(), draft->original());
    const KnownErrors known = errorsOfOriginal(request.document, *draft);
    applyEdits(*draft, request.edits, known);
    if (request.isPreview) {
        stagePreview(request, *draft, staged);
    } else {
        stageCopy(request, *draft, staged);
    }
    draft->throwIfSourceChanged();
    SaveReport report{draft->changes(), {}};
    draft.reset(); // the copy takes as much memory again
    checkWritten(staged.stagedMain(), known, request.progress);
    request.progress.throwIfCancelled();
    report.files = staged.commit();
    return report;
}

} // namespace

Saver saver() {
    return {"ONNX", acceptsDocument, saveRecords, ".onnx"};
}

} // namespace shapescope::onnx
