#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/base/diagnostic.h"
#include "core/base/rare.h"
#include "core/model/argument.h"
#include "core/model/language_model.h"
#include "core/model/types.h"

namespace shapescope {

using Metadata = std::vector<std::pair<std::string, std::string>>;
/// Empty if there is none.
std::string_view lookUp(const Metadata& metadata, std::string_view key);

using TensorPtr = std::shared_ptr<const StoredTensor>;
using ArgumentPtr = std::shared_ptr<const Argument>;
using TypePtr = std::shared_ptr<const DeclaredType>;

/// In a function's body: the value of the call's attribute of this name.
struct AttributeReference {
    std::string name;
};

/// An attribute of another tool's JSON that is none of the other kinds, kept as its JSON text.
struct ForeignJson {
    std::string text;
};

struct Attribute {
    using Data = std::variant<Int, double, std::string, TensorPtr, GraphId, TypePtr, std::vector<Int>,
                              std::vector<double>, std::vector<std::string>, std::vector<TensorPtr>,
                              std::vector<GraphId>, std::vector<TypePtr>, AttributeReference, ForeignJson, ArgumentPtr>;
    std::string name; ///< a call's argument has its position here until a signature names it
    Data data;
};

/// A tensor, number, string or list of them as a tensor; null for any other kind.
TensorPtr asTensor(const Attribute::Data& data);

/// In the plainest kind that holds it, which is the one that it comes back from JSON as.
Attribute::Data asAttribute(Argument argument);
/// None for a graph, a tensor or a type.
Argument asArgument(const Attribute::Data& data);

enum class ValueKind : std::uint8_t { Input, Weight, Intermediate, Output };
std::string_view kindName(ValueKind kind);

/// What a reader has found out about a value that counts and findings depend on. A file's own metadata never sets it.
struct Remarks {
    std::string tiedTo; ///< the earlier weight whose bytes it shares
    std::string alias;  ///< what the model's signature calls it
    bool isState = false;
    std::optional<bool> isLearned = {}; ///< by training, if the file says whether it is
};

struct Value {
    std::string name; ///< the file's identifier; unique in its graph
    GraphId graph = {};
    ValueKind kind = ValueKind::Intermediate;
    Rare<DeclaredType> declared = {};
    TensorPtr constant = {}; ///< of a weight, or of a node that only states a constant
    std::shared_ptr<const Quantisation> quantisation = {};
    NodeId producer = {};
    std::vector<NodeId> consumers = {}; ///< each once; those in nested graphs too
    Rare<Metadata> metadata = {};
    Boxed<Remarks> remarks = {}; ///< set through remarks.h

    /// What people call it: the "name" of its metadata where the id is only a number or a mangled path, else the id.
    std::string_view label() const;
    std::string_view tiedTo() const { return remarks ? remarks->tiedTo : std::string_view(); }
    std::string_view alias() const { return remarks ? remarks->alias : std::string_view(); }
    /// A buffer that the model writes as it runs, rather than one that it has learnt.
    bool isState() const { return remarks && remarks->isState; }
    std::optional<bool> isLearned() const { return remarks ? remarks->isLearned : std::nullopt; }
};

/// The attribute in which a node names the slot of each of its outputs, if the file does not go by position.
inline constexpr std::string_view kOutputSlots = "output_slots";

struct Node {
    std::string name = {}; ///< unique in its graph
    std::string op = {};
    Rare<std::string> domain = {}; ///< empty for the format's own operators
    Int version = 0;               ///< of the domain's operator set; 0 if the file imports none
    GraphId graph = {};
    ScopeId scope = {};
    std::vector<ValueId> inputs = {}; ///< an omitted one is an empty id
    std::vector<ValueId> outputs = {};
    Rare<std::vector<ValueId>> captures = {}; ///< values from outside that its bodies use
    std::vector<Attribute> attributes = {};
    GraphId function = {}; ///< the local function that it calls
    Rare<Metadata> metadata = {};

    const Attribute* attribute(std::string_view attributeName) const;
    /// The graphs that can be entered from here, each with its role ("then_branch", "function").
    std::vector<std::pair<std::string, GraphId>> bodies() const;

    /// Visits each input that is present, then each capture.
    template <typename Visit>
    void forEachOperand(Visit visit) const {
        for (const ValueId input : inputs) {
            if (input) visit(input);
        }
        for (const ValueId capture : *captures) visit(capture);
    }
};

enum class GraphKind : std::uint8_t {
    Main,
    Body,
    Function,
    Method, ///< another way into the model, with inputs of its own
};
std::string_view kindName(GraphKind kind);

/// Where a compiler has put a graph's tensors.
struct MemoryPlan {
    struct Placement {
        ValueId value;
        Int arena = 0;
        Int offset = 0;
    };

    std::vector<Int> arenas = {}; ///< the bytes of each
    std::vector<Placement> tensors = {};
};

struct Graph {
    std::string name; ///< unique in the model
    GraphKind kind = GraphKind::Main;
    GraphId parent = {}; ///< the graph whose values a body can see
    NodeId owner = {};   ///< the node that holds a body, or the first call of a function
    std::vector<ValueId> inputs = {};
    std::vector<ValueId> outputs = {};
    std::vector<ValueId> values = {};
    std::vector<NodeId> nodes = {};         ///< in the file's order
    std::vector<NodeId> order = {};         ///< producers before consumers, as far as cycles allow
    std::map<std::string, Int> opsets = {}; ///< by domain; a body takes its parent's
    std::vector<Attribute> defaults = {};   ///< of a function's attributes
    Metadata metadata = {};
    MemoryPlan plan = {};

    bool isEntry() const { return kind == GraphKind::Main || kind == GraphKind::Method; }
};

/// One step of the module path that an exporter recorded for a node.
struct Scope {
    std::string name;
    ScopeId parent = {};
};

/// What a file itself says about one of its symbols.
struct DeclaredSymbol {
    std::string name;
    std::string label = {};
    MaybeInt min = {};
    MaybeInt max = {};
    MaybeInt example = {};
    bool derived = false;          ///< inference made it and will make it again, so only its example counts
    std::vector<Int> choices = {}; ///< the only sizes that the file allows, rising; empty if it lists none
};

/// An array in a file's metadata that is too long to write out, such as a vocabulary. It is no part of the graph's
/// JSON.
struct MetadataList {
    std::string key;
    std::size_t count = 0;
    std::function<std::string(std::size_t)> item;
};

/// Something that a file spends its bytes on.
struct FilePart {
    std::string name;
    Int bytes = 0;
};

/// A file's graphs, as the file has them. It never changes once it is built.
struct Model {
    static constexpr GraphId kMainGraph{0};

    std::string format; ///< a Flavour's id, or whatever another tool's graph JSON says
    std::shared_ptr<DTypeNames> dtypeNames = std::make_shared<DTypeNames>();
    IdVector<GraphId, Graph> graphs;
    IdVector<NodeId, Node> nodes;
    IdVector<ValueId, Value> values;
    IdVector<ScopeId, Scope> scopes;
    std::vector<DeclaredSymbol> symbols;
    std::vector<std::string> guards; ///< comparisons of symbols that the exporter checks before a run
    Metadata metadata;
    std::vector<MetadataList> lists;
    std::vector<FilePart> fileParts;
    std::shared_ptr<const LanguageModel> language; ///< set with `describeLanguage`; no part of the graph's JSON
    std::vector<std::filesystem::path> companions; ///< the other files that it was read from
    std::vector<Diagnostic> readerNotices;         ///< about the file: only its reader can know these
    std::vector<Diagnostic> structureNotices;      ///< about the graphs: cycles and undefined values

    const Graph& mainGraph() const { return graphs[kMainGraph]; }
    /// A checkpoint has tensors, but says nothing of what is done with them.
    bool holdsOnlyWeights() const {
        const bool hasGraph = !nodes.empty() || !mainGraph().inputs.empty() || !mainGraph().outputs.empty();
        return !hasGraph && (!values.empty() || language);
    }
    /// Also declares the symbols that its cache depends on.
    void describeLanguage(LanguageModel described);
    /// The main graph or the method from which `graph` is reached.
    GraphId entryOf(GraphId graph) const;
    /// The inputs of the main graph, then those of each method.
    std::vector<ValueId> entryInputs() const;
    bool isEntryInput(ValueId id) const {
        return values[id].kind == ValueKind::Input && graphs[values[id].graph].isEntry();
    }
    /// An input's name, after "graph/" if it is not the main graph's.
    std::string inputKey(ValueId input) const;
    GraphId findGraph(std::string_view name) const;
    /// "encoder/layer.0"; empty for no scope.
    std::string scopePath(ScopeId scope) const;
};

} // namespace shapescope
