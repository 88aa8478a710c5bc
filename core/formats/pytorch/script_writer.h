#pragma once

#include "core/base/progress.h"
#include "core/formats/pytorch/script_archive.h"

namespace shapescope::pytorch {

/// Walks a script's code and writes out the graph that it describes. Whatever follows from the modules' attributes is
/// settled on the way; whatever depends on tensors becomes nodes. No code of the file ever runs.
class ScriptWriter {
public:
    using Keywords = std::vector<std::pair<std::string_view, Item>>;

    ScriptWriter(ScriptArchive& archive, ModelBuilder& builder, UniqueNames& names, const Progress& progress)
        : archive_(archive), builder_(builder), model_(builder.model()), names_(names), progress_(progress) {}

    /// Writes out a function's body, and returns its result. A method's first argument is its object.
    Item invoke(const Definition& function, std::vector<Item> arguments, const Keywords& keywords = {});
    /// Runs each `__setstate__`, as loading does.
    void restoreModules();
    /// Adds a node for each attribute that is left for the next call.
    void storeAttributes();
    /// The item as one value of the present graph, for which a constant or a list needs a node.
    ValueId valueOf(const Item& item);
    /// Names the values that no variable has named, and the nodes after their results.
    void nameTheRest();

private:
    using Variables = std::unordered_map<std::string_view, Item>;
    using Expression = python::Expression;
    using Statement = python::Statement;

    /// An attribute of one module.
    struct Slot {
        Item module;
        std::string name;

        /// A pickle's records have no order that lasts, so each module has the number of its first use.
        std::size_t moduleNumber = 0;

        std::pair<std::size_t, std::string_view> key() const { return {moduleNumber, name}; }
        bool operator<(const Slot& other) const { return key() < other.key(); }
    };
    using Written = std::map<Slot, Item>;

    /// A loop whose body is being written.
    struct OpenLoop {
        GraphId outer;
        GraphId body;
        Written writtenBefore = {};
        std::vector<Argument> initial = {};
        std::vector<std::pair<Slot, Item>> attributes = {}; ///< those that it carries, as the body sees them
    };

    struct Frame {
        Variables variables;
        std::string_view file = {};
        ScopeId scope = {};
        const Statement* statement = nullptr;
        std::optional<Item> result = {};
        std::unordered_map<std::string_view, Slot> aliases = {}; ///< variables that are an attribute's own list
        std::set<std::string_view> edited = {};                  ///< variables whose list has been changed
    };

    struct NotSupported {
        std::string cause;
    };

    // Statements, in script_statements.cpp
    void run(const std::vector<Statement>& block);
    void run(const Statement& statement);
    void leaveOut(const Statement& statement, const std::string& cause);
    void runInContext(const Statement& statement);
    void noteAlias(const Statement& statement);
    void assign(const Expression& target, Item value);
    void branch(const Statement& statement);
    Item merge(const Item& then, const Item& otherwise, const std::array<GraphId, 2>& bodies, Node& node);
    void loop(const Statement& statement);
    Item asGrowingList(const Item& list);
    Item carry(const Item& before, GraphId body, std::vector<Argument>& initial);
    void yield(const Item& pattern, const Item& after);
    Item resultsLike(const Item& pattern, Node& node);

    // The attributes of modules, in script_attributes.cpp
    Slot slotOf(const Item& module, std::string_view name);
    Item readAttribute(const Slot& slot);
    Item attributeAtStart(const Slot& slot, std::size_t depth);
    void mergeAttributes(Written then, const std::array<GraphId, 2>& bodies, Node& node);
    /// After a statement that is left out, which may have written any of them.
    void forgetAttributes();
    Item unreadable();

    // Expressions, in script_expressions.cpp
    Item evaluate(const Expression& expression);
    Item attributeOf(const Item& object, std::string_view name);
    Item subscript(const Item& container, const Item& index);
    Item call(const Expression& expression);
    Item callBuiltin(std::string_view name, const std::vector<Item>& arguments);
    Item construct(const Definition& type, const std::string& name, std::vector<Item> arguments);
    Item callOperator(const std::string& op, const std::vector<Item>& arguments, const Keywords& keywords = {});
    std::optional<Item> editList(std::string_view op, const Expression& list, const std::vector<Item>& arguments);
    void replaceList(const Expression& list, Item edited);
    void takeEditedArguments(std::span<const Expression> given, std::size_t first);
    Item upToDate(Item item);

    ValueId newResult(Node& node);
    void add(Node node);
    void spend(std::size_t steps);
    /// It also lists the module's class in the model's metadata.
    ScopeId scopeOf(const Item& module);

    ScriptArchive& archive_;
    ModelBuilder& builder_;
    Model& model_;
    UniqueNames& names_;
    const Progress& progress_;
    Frame* frame_ = nullptr;
    GraphId graph_ = Model::kMainGraph;
    Item finalSelf_;                              ///< the first argument of the last call, as that call left it
    std::map<std::size_t, Item> editedArguments_; ///< by position, the lists that the last call changed
    std::unordered_map<ValueId, ValueId> overwritten_;
    std::unordered_set<ValueId> maybeNone_;
    std::unordered_set<ScopeId> listedModules_;
    Written written_; ///< since the start of the innermost loop's body, or else of the call
    std::unordered_map<const Pickled*, std::size_t> moduleNumbers_;
    std::vector<OpenLoop*> loops_;
    int losses_ = 0; ///< how often the attributes were forgotten
    bool autocasts_ = false;
    std::size_t steps_ = 0;
    int depth_ = 0;
    int problems_ = 0;
};

} // namespace shapescope::pytorch
