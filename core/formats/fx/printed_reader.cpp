#include "core/formats/fx/printed_reader.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/formats/fx/annotations.h"
#include "core/formats/fx/printout.h"
#include "core/formats/pytorch/fx_code.h"
#include "core/formats/pytorch/weight_modules.h"
#include "core/io/text_file.h"
#include "core/model/remarks.h"

namespace shapescope::fx {
namespace {

using PrintedStatement = python::Statement;
using PrintedExpression = python::Expression;

/// "self.layers.0.weight", also where a step is spelled with getattr; empty if it does not start at self.
std::string attributePath(const PrintedExpression& expression) {
    if (expression.isName("self")) return "self";
    const std::vector<PrintedExpression>& items = expression.items;
    const bool isGetter =
        expression.kind == PrintedExpression::Kind::Call && items.size() == 3 && items[0].isName("getattr");
    if (!isGetter && expression.kind != PrintedExpression::Kind::Attribute) return {};
    const std::string owner = attributePath(items[isGetter ? 1 : 0]);
    if (owner.empty()) return {};
    return owner + "." + (isGetter ? python::stringValue(items[2]) : std::string(expression.text));
}

bool flattensInputs(const PrintedStatement& statement) {
    return !statement.targets.empty() && statement.value.kind == PrintedExpression::Kind::Call &&
           python::dottedName(statement.value.items[0]).ends_with("tree_flatten_spec");
}

/// Without a signature, only the names that export and TorchDynamo give tell a weight from an input.
SignedInput signedByName(std::string_view name, bool hasPrefixes) {
    if (name.find("_parameters_") != std::string_view::npos) return {"PARAMETER", ""};
    if (name.find("_buffers_") != std::string_view::npos) return {"BUFFER", ""};
    if (name.starts_with("L_self_")) return {"CONSTANT_TENSOR", ""};
    if (!hasPrefixes || name.size() < 3 || name[1] != '_') return {"USER_INPUT", ""};
    static const std::map<char, std::string> kKinds{{'p', "PARAMETER"}, {'b', "BUFFER"}, {'c', "CONSTANT_TENSOR"}};
    if (!kKinds.contains(name[0])) return {"USER_INPUT", ""};
    std::string target(name.substr(2));
    if (const std::size_t last = std::min(target.rfind("_running_"), target.rfind('_')); last != std::string::npos)
        target[last] = '.';
    return {kKinds.at(name[0]), target};
}

class PrintedForward : public pytorch::FxCode {
public:
    PrintedForward(const PrintedGraph& printed, ModelBuilder& builder, GraphId graph, const Progress& progress)
        : FxCode(builder, graph), printed_(printed), builder_(builder), graph_(graph), progress_(progress) {
        for (const PrintedGraph& child : printed.children) children_.emplace("self." + child.name, &child);
    }

    void read() {
        const std::vector<PrintedStatement> statements = python::parse(printed_.code);
        if (statements.empty() || statements.front().kind != PrintedStatement::Kind::Function)
            return reportUnreadable(1, "the head of its forward method is not understood");
        const PrintedStatement& forward = statements.front();
        findSourceComments();
        // A module whose inputs are nested takes them apart first.
        if (std::ranges::none_of(forward.body, flattensInputs)) addParameters(forward.parameters);
        if (!readBody(forward.body, progress_)) {
            builder_.notice(
                Severity::Warning, RuleId::TruncatedFile,
                fmt::format("The graph at line {} ends without a return, so it may be cut short.", printed_.firstLine));
        }
        pytorch::recoverModules(builder_, graph_);
    }

private:
    Value& valueOf(ValueId id) { return builder_.model().values[id]; }

    /// Each holds for the statements up to the next.
    void findSourceComments() {
        constexpr std::string_view kFile = "# File: ";
        constexpr std::string_view kCode = "code: ";
        for (int number = 1; const std::string_view whole : split(printed_.code, '\n')) {
            const std::string_view line = trimmed(whole);
            if (line.starts_with("# No stacktrace")) sources_[number] = {};
            if (const std::size_t code = line.find(kCode); line.starts_with(kFile) && code != std::string_view::npos) {
                const std::size_t end = std::min({line.find(" in "), line.find(", "), code});
                sources_[number] = {{"location", std::string(line.substr(0, end).substr(std::min(end, kFile.size())))},
                                    {"source", std::string(line.substr(code + kCode.size()))}};
            }
            ++number;
        }
    }

    void addParameters(std::span<const python::Parameter> parameters) {
        const Signature signature = signatureIn(printed_.trailer);
        const bool isEntry = builder_.model().graphs[graph_].isEntry();
        const bool hasPrefixes =
            std::ranges::any_of(parameters, [](const python::Parameter& each) { return each.name.starts_with("p_"); });
        for (const python::Parameter& parameter : parameters | std::views::drop(1)) {
            const ValueId id = define(parameter.name);
            valueOf(id).declared = annotatedType(parameter.annotation.text);
            const auto stated = signature.find(parameter.name);
            const SignedInput role =
                stated == signature.end() ? signedByName(parameter.name, hasPrefixes) : stated->second;
            const bool isWeight =
                isEntry && hasWord("PARAMETER BUFFER CONSTANT_TENSOR", role.kind) && !valueOf(id).declared->number;
            if (!isWeight || !makeWeight(id, role)) builder_.addInput(id);
        }
    }

    /// Returns false for one with a symbolic size.
    bool makeWeight(ValueId id, const SignedInput& role) {
        Value& value = valueOf(id);
        StoredTensor tensor{value.declared->dtype};
        for (const DeclaredDim& dim : value.declared->shape.value_or(std::vector<DeclaredDim>())) {
            if (!std::holds_alternative<Int>(dim) || std::get<Int>(dim) < 0) return false;
            tensor.dims.push_back(std::get<Int>(dim));
        }
        value.kind = ValueKind::Weight;
        if (value.declared->shape) value.constant = std::make_shared<StoredTensor>(std::move(tensor));
        if (!role.target.empty()) value.metadata.edit().emplace_back("name", role.target);
        if (role.kind == "PARAMETER") markRole(value, WeightRole::Parameter);
        if (role.kind == "BUFFER") markRole(value, WeightRole::Buffer);
        if (role.kind == "CONSTANT_TENSOR") markRole(value, WeightRole::Constant);
        return true;
    }

    bool takesOver(const PrintedStatement& statement) override {
        if (statement.kind != PrintedStatement::Kind::Assign) return false;
        const PrintedExpression& target = statement.targets.front();
        const PrintedExpression& value = statement.value;
        if (value.kind == PrintedExpression::Kind::Missing) {
            announced_[target.text] = annotatedType(statement.annotation);
            return true;
        }
        if (flattensInputs(statement)) {
            for (const PrintedExpression& each : target.items) {
                const ValueId id = define(each.text);
                valueOf(id).declared = announced_[each.text];
                builder_.addInput(id);
            }
            return true;
        }
        if (value.kind == PrintedExpression::Kind::Call && attributePath(value.items[0]) == "self._guards_fn")
            return true;
        const std::string path = attributePath(value);
        if (!path.starts_with("self.") || children_.contains(path)) return false;
        const ValueId id = define(target.text);
        valueOf(id).declared = annotatedType(statement.annotation);
        if (!makeWeight(id, {"", path.substr(path.find('.') + 1)})) builder_.addInput(id);
        return true;
    }

    void noteAssigned(const PrintedStatement& statement, ValueId id) override {
        if (valueOf(id).declared->empty() && !statement.annotation.starts_with("\"Sym"))
            valueOf(id).declared = annotatedType(statement.annotation);
    }

    GraphId bodyCalled(std::string_view attribute) override {
        const auto child = children_.find(attribute);
        if (child == children_.end()) return {};
        const PrintedGraph* printed = std::exchange(child->second, nullptr);
        if (!printed) throw NotUnderstood{"another call has that body already"};
        const GraphId body = builder_.addGraph(printed->name, GraphKind::Body, graph_);
        PrintedForward(*printed, builder_, body, progress_).read();
        return body;
    }

    Metadata sourceOf(const PrintedStatement& statement) override {
        const auto after = sources_.upper_bound(statement.line);
        return after == sources_.begin() ? Metadata() : std::prev(after)->second;
    }

    void reportUnreadable(int line, std::string_view cause) override {
        constexpr std::size_t kMostLineNotices = 20;
        if (builder_.model().readerNotices.size() >= kMostLineNotices) return;
        builder_.notice(Severity::Warning, RuleId::UnknownSyntax,
                        fmt::format("Line {} is left out, because {}.", printed_.firstLine + line - 1, cause));
    }

    const PrintedGraph& printed_;
    ModelBuilder& builder_;
    GraphId graph_;
    const Progress& progress_;
    std::map<std::string, const PrintedGraph*, std::less<>> children_; ///< null once it is read
    std::map<int, Metadata> sources_;                                  ///< by the line of the comment
    std::map<std::string_view, DeclaredType> announced_;               ///< the types of inputs that are still to come
};

} // namespace

bool recognise(std::string_view head, const std::filesystem::path& path) {
    if (!mayBePrinted(head) || path.extension() == ".py" || path.extension() == ".md") return false;
    const std::string_view start = trimmed(withoutByteOrderMark(head));
    const auto startsWith = [&](std::string_view mark) { return start.starts_with(mark); };
    return std::ranges::any_of(std::array{"ExportedProgram:", "graph():", "class GraphModule(torch.nn.Module)"},
                               startsWith) ||
           head.find("[__graph_code] TRACED GRAPH") != std::string_view::npos;
}

bool mayBePrinted(std::string_view head) {
    if (head.starts_with("\xff\xfe")) return true;
    const auto isBinary = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\r' && c != '\t' && c != '\x1b'; };
    return std::ranges::none_of(head, isBinary) && !trimmed(withoutByteOrderMark(head)).starts_with('{');
}

Model read(const InputFile& file, const Progress& progress) {
    constexpr Int kMostPrintedBytes = Int{128} << 20;
    const std::vector<PrintedGraph> graphs =
        graphsPrintedIn(decodedText(file.bytes(), kMostPrintedBytes, "a printed graph"));
    if (graphs.empty()) throw Error("not a model in any format that Shapescope reads");
    ModelBuilder builder("fx-text");
    UniqueNames symbols;
    for (const PrintedGraph& printed : graphs) {
        const GraphKind kind = &printed == graphs.data() ? GraphKind::Main : GraphKind::Method;
        PrintedForward(printed, builder, builder.addGraph(printed.name, kind), progress).read();
        for (DeclaredSymbol& symbol : rangesIn(printed.trailer)) {
            if (symbols.take(symbol.name)) builder.model().symbols.push_back(std::move(symbol));
        }
    }
    return builder.finish();
}

} // namespace shapescope::fx
