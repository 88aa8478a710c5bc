#include "core/infer/operator.h"

#include <fmt/format.h>
#include <array>
#include <unordered_map>

#include "core/base/text.h"
#include "core/infer/rules/aten/tables.h"
#include "core/infer/rules/executorch/tables.h"
#include "core/infer/rules/onnx/tables.h"
#include "core/infer/rules/paddle/tables.h"
#include "core/infer/rules/tflite/tables.h"
#include "core/infer/signature.h"

namespace shapescope {
namespace {

struct Table {
    std::string_view dialect;
    std::string_view domain;
    std::span<const Operator> (*rows)();
};

constexpr auto kTables = std::to_array<Table>({
    {"aten", "", aten::activationOperators},
    {"aten", "", aten::controlOperators},
    {"aten", "", aten::conversionOperators},
    {"aten", "", aten::elementwiseOperators},
    {"aten", "", aten::indexingOperators},
    {"aten", "", aten::joiningOperators},
    {"aten", "", aten::layoutOperators},
    {"aten", "", aten::matrixOperators},
    {"aten", "", aten::numberOperators},
    {"aten", "", aten::recurrentOperators},
    {"aten", "", aten::reductionOperators},
    {"aten", "", aten::sourceOperators},
    {"aten", "", aten::spatialOperators},
    {"aten", "", aten::spectralOperators},
    {"aten", "", aten::splittingOperators},
    {"aten", "delegate", executorch::delegateOperators},
    {"aten", "instruction", executorch::instructionOperators},
    {"aten", "xnnpack", executorch::xnnpackOperators},
    {"paddle", "", paddle::controlOperators},
    {"paddle", "", paddle::elementwiseOperators},
    {"paddle", "", paddle::indexingOperators},
    {"paddle", "", paddle::layerOperators},
    {"paddle", "", paddle::layoutOperators},
    {"paddle", "", paddle::sourceOperators},
    {"paddle", "", paddle::visionOperators},
    {"tflite", "", tflite::controlOperators},
    {"tflite", "", tflite::elementwiseOperators},
    {"tflite", "", tflite::indexingOperators},
    {"tflite", "", tflite::layerOperators},
    {"tflite", "", tflite::layoutOperators},
    {"onnx", "", onnx::activationOperators},
    {"onnx", "", onnx::attentionOperators},
    {"onnx", "", onnx::controlOperators},
    {"onnx", "", onnx::conversionOperators},
    {"onnx", "", onnx::elementwiseOperators},
    {"onnx", "", onnx::indexingOperators},
    {"onnx", "", onnx::layoutOperators},
    {"onnx", "", onnx::matrixOperators},
    {"onnx", "", onnx::normalisationOperators},
    {"onnx", "", onnx::reductionOperators},
    {"onnx", "", onnx::sequenceOperators},
    {"onnx", "", onnx::signalAndTextOperators},
    {"onnx", "", onnx::sourceOperators},
    {"onnx", "", onnx::spatialOperators},
    {"onnx", "ai.onnx.ml", onnx::classicalOperators},
    {"onnx", "ai.onnx.preview", onnx::previewOperators},
    {"onnx", "ai.onnx.preview.training", onnx::trainingOperators},
    {"onnx", "com.microsoft", onnx::microsoftLayerOperators},
    {"onnx", "com.microsoft", onnx::microsoftOperators},
    {"onnx", "com.microsoft", onnx::microsoftAttentionOperators},
});

struct Row {
    const Table* table;
    const Operator* op;
};

const std::unordered_multimap<std::string_view, Row>& rowsByName() {
    static const auto kRows = [] {
        std::unordered_multimap<std::string_view, Row> rows;
        for (const Table& table : kTables) {
            for (const Operator& op : table.rows()) {
                for (const std::string_view name : split(op.name, ' ')) rows.emplace(name, Row{&table, &op});
            }
        }
        return rows;
    }();
    return kRows;
}

const Operator* rowNamed(const Dialect& dialect, std::string_view name, const Node& node) {
    const Operator* best = nullptr;
    for (auto [at, end] = rowsByName().equal_range(name); at != end; ++at) {
        const auto [table, op] = at->second;
        if (table->dialect != dialect.name || table->domain != node.domain ||
            (node.version > 0 && op->since > node.version))
            continue;
        if (!best || op->since > best->since) best = op;
    }
    return best;
}

struct Formal {
    std::string_view name;
    std::string_view dtype;
    std::optional<std::size_t> repeat;
};

Formal argumentAt(std::string_view list, std::size_t position) {
    while (!list.empty()) {
        const std::string_view word = list.substr(0, list.find(' '));
        const std::string_view name = word.substr(0, word.find(':'));
        const std::string_view dtype = word.substr(std::min(word.size(), name.size() + 1));
        if (name.ends_with('*')) return {name.substr(0, name.size() - 1), dtype, position};
        if (position-- == 0) return {name, dtype, {}};
        list.remove_prefix(std::min(list.size(), word.size() + 1));
    }
    return {{}, "?", {}};
}

std::string argumentName(std::string_view list, std::size_t position) {
    const Formal argument = argumentAt(list, position);
    if (argument.name.empty()) return std::to_string(position);
    return argument.repeat ? fmt::format("{}[{}]", argument.name, *argument.repeat) : std::string(argument.name);
}

} // namespace

std::string_view familyName(Family family) {
    static constexpr std::array<std::string_view, 15> kNames{
        "other",     "matrix",     "convolution", "attention", "recurrent",  "activation", "normalisation", "pooling",
        "reduction", "arithmetic", "layout",      "indexing",  "conversion", "control",    "source"};
    return kNames.at(static_cast<std::size_t>(family));
}

const Operator* findOperator(std::string_view format, const Node& node) {
    const Dialect& dialect = dialectOf(format);
    if (!dialect.takesCalls) return rowNamed(dialect, node.op, node);
    for (const std::string& name : tableNames(format, node)) {
        if (const Operator* op = rowNamed(dialect, name, node)) return op;
    }
    return nullptr;
}

std::string inputName(const Operator* op, const Node& node, std::size_t position) {
    if (op && op->rule.onNode) return argumentName(op->inputs, position);
    const std::string name = argumentOfInput(node, position);
    return name.empty() ? std::to_string(position) : name;
}

std::size_t resultPosition(const Operator& op, const Node& node, std::size_t output) {
    const Attribute* stated = node.attribute(kOutputSlots);
    const auto* slots = stated ? std::get_if<std::vector<std::string>>(&stated->data) : nullptr;
    if (!slots || output >= slots->size()) return output;
    const auto earlier =
        static_cast<std::size_t>(std::ranges::count(*slots | std::views::take(output), (*slots)[output]));
    for (std::size_t position = 0; const std::string_view word : split(op.outputs, ' ')) {
        if (word.substr(0, word.find_first_of("*:")) == (*slots)[output]) return position + earlier;
        ++position;
    }
    return output == 0 ? 0 : SIZE_MAX;
}

std::string outputName(const Operator* op, const Node& node, std::size_t output) {
    const std::size_t position = op ? resultPosition(*op, node, output) : output;
    return position == SIZE_MAX ? std::to_string(output) : argumentName(op ? op->outputs : "", position);
}

std::string_view outputDTypeRule(const Operator& op, std::size_t position) {
    return argumentAt(op.outputs, position).dtype;
}

std::string referenceUrl(std::string_view format, const Node& node) {
    // Only operators from the tables get a link, so no text of the file's own ends up in an address.
    if (node.function || !findOperator(format, node)) return {};
    if (dialectOf(format).name == "aten" && node.domain.empty())
        return "https://docs.pytorch.org/docs/stable/search.html?q=" + std::string(shortName(format, node));
    if (dialectOf(format).name != "onnx") return {};
    if (node.domain == "com.microsoft" || node.op == "SimplifiedLayerNormalization") {
        return "https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md" +
               (node.domain.empty() ? "" : "#com.microsoft." + node.op);
    }
    std::string domain = node.domain;
    std::erase(domain, '.');
    return fmt::format("https://onnx.ai/onnx/operators/onnx_{}_{}.html", domain, node.op);
}

} // namespace shapescope
