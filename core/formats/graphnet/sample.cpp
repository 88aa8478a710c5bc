#include "core/formats/graphnet/sample.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/formats/hints.h"
#include "core/formats/pytorch/dtypes.h"
#include "core/io/json_file.h"
#include "core/model/python_literal.h"

namespace shapescope::graphnet {
namespace {

namespace fs = std::filesystem;
using python::Expression;
using python::Statement;

bool isFile(const fs::path& path) {
    std::error_code absent;
    return fs::is_regular_file(path, absent);
}

const Expression& assigned(const std::vector<Statement>& statements, std::string_view name) {
    static const Expression kAbsent;
    for (const Statement& statement : statements) {
        if (statement.kind == Statement::Kind::Assign && statement.targets[0].isName(name)) return statement.value;
    }
    return kAbsent;
}

StoredTensor::Elements elementsOf(const std::vector<Statement>& fields, const StoredTensor& tensor) {
    const Expression& data = assigned(fields, "data");
    if (!tensor.wantsElements()) return {};
    if (!data.isSequence()) {
        // Then one number is only there as its mean, to three decimals; eighths survive that.
        const auto mean = python::realValue(assigned(fields, "mean"));
        const bool exact =
            tensor.dims.empty() && isFloat(tensor.dtype) && mean && *mean != 0 && *mean * 8 == std::round(*mean * 8);
        return exact ? StoredTensor::Elements(std::vector{*mean}) : StoredTensor::Elements();
    }
    std::vector<Int> integers;
    std::vector<double> reals;
    for (const Expression& item : data.items) {
        const auto number = literalOf(item);
        if (!number || !number->isNumber() || (number->kind == Argument::Kind::Real && !isFloat(tensor.dtype)))
            return {};
        integers.push_back(number->integer);
        reals.push_back(number->asReal());
    }
    if (std::ssize(reals) != tensor.elementCount()) return {};
    return isFloat(tensor.dtype) ? StoredTensor::Elements(std::move(reals))
                                 : StoredTensor::Elements(std::move(integers));
}

Recorded recordOf(const std::vector<Statement>& fields) {
    static constexpr auto kShown =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"original_name", "name"},
                                                                      {"mean", "mean"},
                                                                      {"std", "deviation"},
                                                                      {"min_val", "minimum"},
                                                                      {"max_val", "maximum"},
                                                                      {"device", "device"}});
    Recorded record;
    const std::string dtype = python::stringValue(assigned(fields, "dtype"));
    record.type.dtype =
        dtype.starts_with("torch.") ? dtypeFromTorchName(dtype) : findDType(dtype.substr(dtype.rfind('.') + 1));
    for (const auto& [key, title] : kShown) {
        const auto literal = literalOf(assigned(fields, key));
        if (literal && literal->kind != Argument::Kind::None)
            record.metadata.emplace_back(title,
                                         literal->isNumber() ? fmt::to_string(literal->asReal()) : literal->text);
    }
    const Expression& shape = assigned(fields, "shape");
    if (!shape.isSequence() || shape.items.size() > ModelBuilder::kMaxRank) return record;
    std::vector<Int> dims;
    record.type.shape.emplace();
    for (const Expression& item : shape.items) {
        const Int size = dims.emplace_back(python::integerValue(item).value_or(-1));
        record.type.shape->push_back(size >= 0 ? DeclaredDim(size) : DeclaredDim());
    }
    if (!productOf(dims)) return record;
    record.elements = elementsOf(fields, {record.type.dtype, dims});
    record.dims = std::move(dims);
    return record;
}

} // namespace

const Statement* findForward(const std::vector<Statement>& statements) {
    for (const Statement& type : statements) {
        for (const Statement& method : type.body) {
            if (type.name == "GraphModule" && method.kind == Statement::Kind::Function && method.name == "forward")
                return &method;
        }
    }
    return nullptr;
}

fs::path codeOf(const fs::path& folder) {
    if (!isFile(folder / "graph_net.json") && !isFile(folder / "weight_meta.py") && !isFile(folder / "input_meta.py"))
        return {};
    if (isFile(folder / "model.py")) return folder / "model.py";
    std::error_code problem;
    const fs::path whole = fs::weakly_canonical(folder, problem);
    const fs::path outer = whole.parent_path() / "model.py";
    return whole.filename().string().starts_with("shape_patches") && isFile(outer) ? outer : fs::path();
}

Sample::Sample(const fs::path& folder, std::string prefix, ModelBuilder& builder)
    : folder_(folder),
      prefix_(std::move(prefix)),
      builder_(builder),
      code_(codeOf(folder)),
      statements_(python::parse(code_.bytes())),
      forward_(findForward(statements_)) {
    for (const Statement& statement : statements_) {
        for (const Statement& member : statement.body) {
            if (!forward_ && member.kind == Statement::Kind::Unreadable)
                throw Error(fmt::format("{} cannot be read: {}", location(member.line), member.problem));
        }
    }
    if (!forward_) throw Error(prefix_ + "model.py holds no graph: it has no class GraphModule with a forward method");
    builder.model().companions.push_back(code_.path());
    isPaddle_ =
        code().substr(0, static_cast<std::size_t>(forward_->source.data() - code().data())).find("import paddle") !=
        std::string_view::npos;
    reportZeros("model.py", code());
    readDescription();
    readMeta("weight_meta.py");
    readMeta("input_meta.py");
    readSymbols();
    reportUnrecorded();
}

void Sample::reportUnrecorded() {
    std::vector<std::string> names;
    for (const python::Parameter& parameter : forward_->parameters | std::views::drop(1)) {
        if (parameter.annotation.text != "SymInt" && recorded(parameter.name).type.dtype == DType::Unknown)
            names.emplace_back(parameter.name);
    }
    if (!names.empty() && lastWeightLine_ > 0)
        builder_.notice(Severity::Warning, RuleId::TruncatedFile,
                        fmt::format("{}weight_meta.py:{}: it ends without the type of {}, so it may be cut short.",
                                    prefix_, lastWeightLine_, listed(names, 2)));
}

const Recorded& Sample::recorded(std::string_view name) const {
    static const Recorded kNothing;
    const auto found = recorded_.find(std::string(name));
    return found == recorded_.end() ? kNothing : found->second;
}

std::string Sample::location(int line) const {
    return fmt::format("{}model.py:{}", prefix_, line);
}

std::string Sample::symbolName(std::string_view name) const {
    return (prefix_.empty() ? "" : prefix_.substr(0, prefix_.size() - 1) + "_") + std::string(name);
}

void Sample::reportZeros(std::string_view file, std::string_view text) {
    if (const std::size_t at = text.find('\0'); at != std::string_view::npos)
        builder_.notice(Severity::Warning, RuleId::TruncatedFile,
                        fmt::format("{}{} has zeros in place of text from byte {} on.", prefix_, file, at));
}

void Sample::reportMissingReturn() {
    const int line = forward_->body.empty() ? forward_->line : forward_->body.back().line;
    builder_.notice(Severity::Warning, RuleId::TruncatedFile,
                    location(line) + ": forward ends without a return, so the file may be cut short.");
}

void Sample::reportUnreadable(std::string_view file, int line, std::string_view cause) {
    constexpr int kMostNotices = 20;
    if (++problems_ > kMostNotices) return;
    builder_.notice(Severity::Warning, RuleId::UnknownSyntax,
                    fmt::format("{}{}:{}: the statement is left out, because {}.{}", prefix_, file, line, cause,
                                problems_ == kMostNotices ? " Later ones are not listed." : ""));
}

std::pair<std::unique_ptr<InputFile>, std::vector<Statement>> Sample::parse(const char* name) {
    if (!isFile(folder_ / name)) return {};
    auto file = std::make_unique<InputFile>(builder_.model().companions.emplace_back(folder_ / name));
    std::vector<Statement> statements = python::parse(file->bytes());
    reportZeros(name, file->bytes());
    for (const Statement& statement : statements) {
        if (statement.kind == Statement::Kind::Unreadable) reportUnreadable(name, statement.line, statement.problem);
        for (const Statement& member : statement.body) {
            if (member.kind == Statement::Kind::Unreadable) reportUnreadable(name, member.line, member.problem);
        }
    }
    return {std::move(file), std::move(statements)};
}

void Sample::readDescription() {
    constexpr Int kLongestHash = 256;
    if (const fs::path path = folder_ / "graph_net.json"; isFile(path)) {
        try {
            const Json description = parseJson(InputFile(builder_.model().companions.emplace_back(path)).bytes());
            for (const auto& [key, value] : description.items()) metadata_.emplace_back(key, displayText(value));
            const auto passes = description.find("dimension_generalization_passes");
            if (passes != description.end() && !passes->empty())
                metadata_.emplace_back(
                    kFrozenSizesKey,
                    "The sample is written for fixed sizes. GraphNet's own passes rewrite this to make it dynamic.");
        } catch (const Error& error) {
            builder_.notice(Severity::Warning, RuleId::UnknownSyntax,
                            fmt::format("{}graph_net.json is left out: {}.", prefix_, error.what()));
        }
    }
    const std::string hash =
        readPart(builder_.model().companions.emplace_back(folder_ / "graph_hash.txt"), 0, kLongestHash);
    if (!hash.empty()) metadata_.emplace_back("graph_hash", trimmed(withoutByteOrderMark(hash)));
}

void Sample::readMeta(const char* name) {
    const auto [file, classes] = parse(name);
    if (!file && std::string_view(name) == "weight_meta.py")
        builder_.notice(
            Severity::Warning, RuleId::MissingWeights,
            prefix_ + "weight_meta.py is missing, so the sample does not say what dtypes its weights have.");
    if (file && std::string_view(name) == "weight_meta.py" && !file->bytes().empty())
        lastWeightLine_ = std::ranges::count(file->bytes(), '\n') + 1;
    for (const Statement& type : classes) {
        if (type.kind == Statement::Kind::Class)
            recorded_[python::stringValue(assigned(type.body, "name"))] = recordOf(type.body);
    }
}

void Sample::readSymbols() {
    const auto [file, statements] = parse("input_tensor_constraints.py");
    std::unordered_map<std::string_view, MaybeInt> examples;
    const Expression& values = assigned(statements, "dynamic_dim_constraint_symbol2example_value");
    for (std::size_t i = 0; values.kind == Expression::Kind::Dict && i < values.items.size(); i += 2) {
        const MaybeInt example = python::integerValue(values.items[i + 1]);
        if (values.items[i].kind == Expression::Kind::Name && examples.emplace(values.items[i].text, example).second)
            builder_.model().symbols.push_back(
                {.name = symbolName(values.items[i].text), .example = example >= 0 ? example : std::nullopt});
    }
    for (const Expression& entry : assigned(statements, "dynamic_dim_constraint_input_shapes").items) {
        if (entry.items.size() != 2 || !entry.items[0].isSequence() ||
            entry.items[0].items.size() > ModelBuilder::kMaxRank)
            continue;
        Recorded& record = recorded_[python::stringValue(entry.items[1])];
        std::vector<DeclaredDim> shape;
        std::vector<Int> dims;
        for (const Expression& dim : entry.items[0].items) {
            const bool named = dim.kind == Expression::Kind::Name;
            const Int size = dims.emplace_back((named ? examples[dim.text] : python::integerValue(dim)).value_or(-1));
            shape.push_back(named ? DeclaredDim(symbolName(dim.text)) : size >= 0 ? DeclaredDim(size) : DeclaredDim());
        }
        if (record.dims && record.dims->size() != dims.size()) continue;
        record.type.shape = std::move(shape);
        if (!record.dims && productOf(dims)) record.dims = std::move(dims);
    }
}

} // namespace shapescope::graphnet
