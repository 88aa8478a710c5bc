#include "core/formats/pytorch/exported_program.h"

#include <fmt/format.h>
#include <set>

#include "core/base/error.h"
#include "core/formats/pytorch/exported_graph.h"
#include "core/formats/pytorch/exported_guards.h"
#include "core/formats/pytorch/tensors.h"
#include "core/model/remarks.h"
#include "core/symbolic/parse.h"

namespace shapescope::pytorch {
namespace {

constexpr std::string_view kOldProgram = "serialized_exported_program.json";

/// Older versions write Python's Infinity and NaN bare, which is no JSON.
std::string withQuotedInfinities(std::string text) {
    if (text.find("Infinity") == std::string::npos && text.find("NaN") == std::string::npos) return text;
    std::string quoted;
    bool inString = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = std::string_view(text).substr(at);
        const std::string_view word = inString                        ? ""
                                      : rest.starts_with("-Infinity") ? "-Infinity"
                                      : rest.starts_with("Infinity")  ? "Infinity"
                                      : rest.starts_with("NaN")       ? "NaN"
                                                                      : "";
        const std::size_t length = !word.empty() ? word.size() : inString && rest[0] == '\\' ? 2 : 1;
        inString = inString != (rest[0] == '"');
        if (word.empty()) {
            quoted.append(rest.substr(0, length));
        } else {
            quoted.append("\"").append(word).append("\"");
        }
        at += length - 1;
    }
    return quoted;
}

WeightRole roleOfInputSpec(std::string_view kind) {
    if (kind == "parameter") return WeightRole::Parameter;
    return kind == "buffer" ? WeightRole::Buffer : WeightRole::Constant;
}

class ProgramReader {
public:
    ProgramReader(const Archive& archive, const std::string& entry, ModelBuilder& builder, const Progress& progress)
        : archive_(archive),
          builder_(builder),
          model_(builder.model()),
          program_(parseJson(withQuotedInfinities(archive.read(entry)))),
          name_(entry.ends_with(kOldProgram) ? "model" : std::filesystem::path(entry).stem().string()),
          root_(entry.ends_with(kOldProgram) ? folderOf(entry) : entry.substr(0, entry.rfind("models/"))),
          prefix_(model_.graphs.empty() ? "" : fmt::format("program{}_", model_.graphs.size())),
          graphs_(builder, prefix_, progress),
          graph_(builder.addGraph(name_ == "model" ? "main" : name_,
                                  model_.graphs.empty() ? GraphKind::Main : GraphKind::Method)) {}

    void read() {
        const Json& module = field(program_, "graph_module");
        if (module.is_null()) throw Error("its program has no graph_module");
        graphs_.read(field(module, "graph"), graph_);
        if (graph_ == Model::kMainGraph) {
            for (const char* key : {"torch_version", "schema_version", "verifiers", "dialect"}) {
                if (!field(program_, key).is_null())
                    model_.metadata.emplace_back(key, displayText(field(program_, key)));
            }
        }
        readWeights(field(module, "signature"));
        readSymbols(field(module, "graph"));
        readIntegerInputs(field(module, "graph"));
        readGuards(program_, graph_, builder_);
    }

private:
    void findPickledTensors(const std::string& entry, bool withElements) {
        if (archive_.size(entry).value_or(0) == 0) return;
        const Archive inner(archive_.file(), {entry});
        const auto pickleEntry = inner.find("data.pkl");
        if (!pickleEntry) return;
        TensorSource source(inner, folderOf(*pickleEntry) + "data/");
        const Pickle pickle(inner.read(*pickleEntry));
        for (const auto& [key, record] : pickle.root().entries) {
            if (auto tensor = withElements ? source.constantOf(*record) : source.tensorOf(*record))
                stored_[key->text] = std::move(*tensor);
        }
    }

    void findRawTensors(const std::string& folder, const std::string& configName, bool withElements) {
        if (!archive_.size(folder + configName)) return;
        const Json config = parseJson(archive_.read(folder + configName));
        for (const auto& [name, record] : objectField(config, "config")) {
            const Json& meta = field(record, "tensor_meta");
            const std::string entry = folder + std::string(textField(record, "path_name"));
            if (meta.is_null() || field(record, "use_pickle") == true || !archive_.size(entry)) continue;
            const auto number = [&](const Json& size) { return asInt(field(size, "as_int"), "a size").value_or(0); };
            StoredTensor tensor{dtypeFromExport(field(meta, "dtype"))};
            std::vector<Int> strides;
            for (const Json& size : listField(meta, "sizes")) tensor.dims.push_back(number(size));
            for (const Json& stride : listField(meta, "strides")) strides.push_back(number(stride));
            const Int offset = bytesOf(tensor.dtype, number(field(meta, "storage_offset"))).value_or(0);
            tensor.place = std::make_shared<DataPlace>(
                DataPlace{archive_.file(), {entry}, offset, {}, unusualStrides(tensor.dims, strides)});
            if (withElements) readElements(tensor, archive_);
            stored_[name] = std::move(tensor);
        }
    }

    /// Only constants get their elements: a buffer may hold something else on the next call.
    void findStoredTensors() {
        findPickledTensors(root_ + "serialized_state_dict.pt", false);
        findPickledTensors(root_ + "serialized_constants.pt", true);
        findPickledTensors(root_ + "data/weights/" + name_ + ".pt", false);
        findPickledTensors(root_ + "data/constants/" + name_ + ".pt", true);
        findRawTensors(root_ + "data/weights/", name_ + "_weights_config.json", false);
        findRawTensors(root_ + "data/constants/", name_ + "_constants_config.json", true);
    }

    void readWeights(const Json& signature) {
        try {
            findStoredTensors();
        } catch (const Error& error) {
            builder_.notice(Severity::Warning, RuleId::MissingWeights,
                            fmt::format("The weights cannot be read: {}.", error.what()));
        }
        TensorSource weights({});
        for (const Json& spec : listField(signature, "input_specs")) {
            const auto [kind, details] = choiceOf(spec);
            if (kind != "parameter" && kind != "buffer" && kind != "tensor_constant") continue;
            const ValueId id = builder_.findOwnValue(graph_, textField(field(*details, "arg"), "name"));
            if (!id || model_.values[id].kind != ValueKind::Input) continue;
            const std::string name(textField(*details, std::string(kind) + "_name"));
            model_.values[id].metadata = Metadata{{"name", name}};
            markRole(model_.values[id], roleOfInputSpec(kind));
            model_.values[id].kind = ValueKind::Weight;
            if (const auto found = stored_.find(name); found != stored_.end())
                weights.addWeight(builder_, id, found->second);
        }
        std::erase_if(model_.graphs[graph_].inputs,
                      [&](ValueId id) { return model_.values[id].kind == ValueKind::Weight; });
    }

    /// An example has to be solved for, if its symbol is no axis by itself.
    static MaybeInt exampleFrom(const std::string& dim, Int size) {
        Int low = 0;
        const auto at = [&](Int value) {
            return parseExpr(dim, [&](std::string_view) { return Expr(value); }).value_or(Expr()).constant();
        };
        for (Int high = Int{1} << 40; low < high;)
            at((low + high) / 2) < size ? low = (low + high) / 2 + 1 : high = (low + high) / 2;
        return at(low) == size ? MaybeInt(low) : std::nullopt;
    }

    void declareSymbol(const std::string& label, const std::string& name, MaybeInt example) {
        constexpr Int kNoBound = kMaxInt - 1;
        if (!labels_.insert(label).second) return;
        DeclaredSymbol symbol{names_.make(prefix_ + name), label, {}, {}, example};
        const Json::object_t& ranges = objectField(program_, "range_constraints");
        if (const auto found = ranges.find(label.substr(prefix_.size())); found != ranges.end()) {
            const auto end = [&](const char* key) {
                return fitsInt(field(found->second, key)) ? asInt(field(found->second, key), key) : std::nullopt;
            };
            // The exporter says 2 only because it cannot trace at 1, and says 0 where the user said nothing.
            symbol.min = end("min_val") > 2 ? end("min_val") : std::nullopt;
            symbol.max =
                end("max_val") < kNoBound && end("max_val") >= symbol.min.value_or(1) ? end("max_val") : std::nullopt;
        }
        model_.symbols.push_back(std::move(symbol));
    }

    /// Each is named after the first axis that it is, or failing that the first that it is a part of.
    void readSymbols(const Json& graph) {
        const Json::object_t& tensors = objectField(graph, "tensor_values");
        for (const bool bare : {true, false}) {
            for (const ValueId id : model_.graphs[graph_].inputs) {
                const std::string& input = model_.values[id].name;
                const auto meta = tensors.find(input);
                const Json::array_t& sizes = meta == tensors.end() ? Json::array_t() : listField(meta->second, "sizes");
                for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
                    const DeclaredDim dim = graphs_.dimOf(sizes[axis]);
                    const auto* text = std::get_if<std::string>(&dim);
                    if (!text || isSymbolName(*text) != bare) continue;
                    std::set<std::string> mentioned;
                    parseExpr(*text, [&](std::string_view name) { return mentioned.emplace(name), Expr(); });
                    const Json& hint = field(field(sizes[axis], "as_expr"), "hint");
                    const MaybeInt size = hint.is_null() ? std::nullopt : asInt(field(hint, "as_int"), "a hint");
                    for (const std::string& label : mentioned)
                        declareSymbol(label, fmt::format("{}_{}{}", input, bare ? "dim" : "base", axis),
                                      size && mentioned.size() == 1 ? exampleFrom(*text, *size) : std::nullopt);
                }
            }
        }
    }

    /// An integer that the program takes is a symbol of its own name.
    void readIntegerInputs(const Json& graph) {
        const Json::object_t& integers = objectField(graph, "sym_int_values");
        for (const ValueId id : model_.graphs[graph_].inputs) {
            const auto found = integers.find(model_.values[id].name);
            if (found == integers.end()) continue;
            const DeclaredDim dim = graphs_.dimOf(found->second);
            const auto* label = std::get_if<std::string>(&dim);
            if (!label || !isSymbolName(*label)) continue;
            const Json& hint = field(field(found->second, "as_expr"), "hint");
            declareSymbol(*label, found->first, hint.is_null() ? std::nullopt : asInt(field(hint, "as_int"), "a hint"));
        }
    }

    const Archive& archive_;
    ModelBuilder& builder_;
    Model& model_;
    Json program_;
    std::string name_;
    std::string root_;
    std::string prefix_;
    ExportedGraphReader graphs_;
    GraphId graph_;
    std::map<std::string, StoredTensor> stored_;
    std::set<std::string> labels_;
    UniqueNames names_;
};

} // namespace

bool isExportedProgram(const Archive& archive) {
    return archive.find(kOldProgram) || archive.find("archive_format");
}

Model readExportedProgram(const Archive& archive, const Progress& progress) {
    ModelBuilder builder("pt2");
    const std::string models = folderOf(archive.find("archive_format").value_or("")) + "models/";
    for (const std::string& entry : archive.names()) {
        if (entry.ends_with(kOldProgram) || (entry.starts_with(models) && entry.ends_with(".json")))
            ProgramReader(archive, entry, builder, progress).read();
    }
    if (builder.model().graphs.empty()) {
        const bool compiled = std::ranges::any_of(archive.names(), [](const std::string& entry) {
            return entry.find("data/aotinductor/") != std::string::npos;
        });
        throw Error(std::string("the .pt2 archive holds no exported program") +
                    (compiled ? ", only code that AOTInductor compiled"
                              : "; a torch.export.save that fails leaves such a file"));
    }
    tieViews(builder.model());
    return builder.finish();
}

} // namespace shapescope::pytorch
