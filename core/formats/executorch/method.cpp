#include "core/formats/executorch/method.h"

#include <fmt/ranges.h>
#include <set>

#include "core/formats/executorch/views.h"
#include "core/formats/pytorch/dtypes.h"
#include "core/model/call_draft.h"
#include "core/model/remarks.h"

// A method is a list of instructions over numbered slots. A slot can be written more than once, so the first value in
// it is called by its number, and later ones by that number and a count.

namespace shapescope::executorch {
namespace {

constexpr auto kScalarTypeNames =
    std::to_array<std::string_view>({"BYTE", "CHAR", "SHORT", "INT", "LONG", "HALF", "FLOAT", "DOUBLE", "COMPLEXHALF",
                                     "COMPLEXFLOAT", "COMPLEXDOUBLE", "BOOL"});
constexpr auto kDynamismNames = std::to_array<std::string_view>({"STATIC", "DYNAMIC_BOUND", "DYNAMIC_UNBOUND"});

std::string scalarTypeName(Int code) {
    if (code < 0 || code >= std::ssize(kScalarTypes)) return std::to_string(code);
    if (code < std::ssize(kScalarTypeNames)) return std::string(kScalarTypeNames.at(static_cast<std::size_t>(code)));
    std::string name;
    for (const char c : kScalarTypes.at(static_cast<std::size_t>(code))) {
        if (c != '_') name += static_cast<char>(std::toupper(c));
    }
    return name;
}

std::string specText(std::string_view bytes) {
    constexpr std::size_t kLongestShown = 32;
    if (printable(bytes) == bytes && bytes.size() < 1000) return std::string(bytes);
    const auto shown =
        bytes.substr(0, kLongestShown) | std::views::transform([](char c) { return static_cast<unsigned char>(c); });
    return fmt::format("{:02x}{} ({})", fmt::join(shown, " "), bytes.size() > kLongestShown ? " …" : "",
                       counted(std::ssize(bytes), "byte"));
}

class MethodReader {
public:
    MethodReader(ProgramFile& file, const wire::Method& method, ModelBuilder& builder)
        : file_(file),
          method_(method),
          builder_(builder),
          model_(builder.model()),
          graph_(
              builder.addGraph(flat::text(method.name()), model_.graphs.empty() ? GraphKind::Main : GraphKind::Method)),
          slots_(flat::count(method.slots())),
          sameBytes_(slotsWithSameBytes(method)) {}

    void read(const Progress& progress) {
        model_.graphs[graph_].plan.arenas = flat::integers(method_.arenas());
        for (const Int index : flat::integers(method_.inputs())) builder_.addInput(write(index));
        hasOpenSizes_ = std::ranges::any_of(flat::integers(method_.inputs()), [&](Int index) {
            return !content(index).content_as_Tensor() || content(index).content_as_Tensor()->dynamism() != 0;
        });
        for (const wire::Chain* chain : flat::items(method_.chains())) {
            for (const wire::Instruction* instruction : flat::items(chain->instructions())) {
                if (const wire::Call* call = instruction->action_as_Call()) {
                    for (const Int index : resultsOf(*call).second) {
                        slot(index).isComputed = true;
                        if (fillsRow(*call)) sameBytes_.erase(index);
                    }
                }
                if (const wire::Move* move = instruction->action_as_Move()) slot(move->target()).isComputed = true;
            }
        }
        for (const wire::Chain* chain : flat::items(method_.chains())) readChain(*chain, progress);
        for (const Int index : flat::integers(method_.outputs())) builder_.addOutput(graph_, valueIn(index));
        for (Int index = 0; index < std::ssize(slots_); ++index) {
            if (content(index).content_as_Tensor()) valueIn(index);
        }
    }

private:
    struct SlotState {
        ValueId current = {};
        ValueId viewed = {}; ///< set while `current` is only a view of this
        int versions = 0;
        bool wasRead = false;
        bool isComputed = false;
        bool wasMovedInto = false;
    };

    const wire::Slot& content(Int index) const {
        const wire::Slot* found = flat::at(method_.slots(), index);
        if (!found)
            throw Error(fmt::format("the method {} refers to value {}, but has only {}", flat::text(method_.name()),
                                    index, slots_.size()));
        return *found;
    }

    SlotState& slot(Int index) {
        content(index);
        return slots_[static_cast<std::size_t>(index)];
    }

    void describe(ValueId id, const wire::Tensor& tensor) {
        Value& value = model_.values[id];
        const auto dynamism = static_cast<std::size_t>(static_cast<std::uint8_t>(tensor.dynamism()));
        ModelBuilder::checkRank(flat::count(tensor.sizes()));
        value.declared = DeclaredType{dtypeFromScalarType(tensor.scalar_type()), std::vector<DeclaredDim>()};
        value.declared.edit().isUpperBound = dynamism == 1;
        for (const Int size : flat::integers(tensor.sizes()))
            value.declared.edit().shape->push_back(dynamism < 2 && size >= 0 ? DeclaredDim(size) : DeclaredDim());
        if (tensor.extras() && tensor.extras()->name())
            value.metadata.edit().emplace_back("name", flat::text(tensor.extras()->name()));
        value.metadata.edit().emplace_back("ScalarType", scalarTypeName(tensor.scalar_type()));
        value.metadata.edit().emplace_back("shape_dynamism", dynamism < kDynamismNames.size()
                                                                 ? std::string(kDynamismNames.at(dynamism))
                                                                 : std::to_string(dynamism));
        value.metadata.edit().emplace_back("dim_order",
                                           fmt::format("[{}]", fmt::join(flat::integers(tensor.dim_order()), ", ")));
        if (const wire::Placement* place = tensor.placement()) {
            const Int offset = Int{place->offset_high() & INT32_MAX} << 32U | place->offset_low();
            model_.graphs[graph_].plan.tensors.push_back({id, place->arena(), offset});
        }
    }

    /// A new value for the slot.
    ValueId write(Int index) {
        SlotState& state = slot(index);
        state.viewed = {};
        state.wasRead = false;
        state.current = builder_.newValue(
            graph_, ++state.versions == 1 ? std::to_string(index) : fmt::format("{}_{}", index, state.versions));
        const wire::Content kind = content(index).content_type();
        DeclaredType& declared = model_.values[state.current].declared.edit();
        if (const wire::Tensor* tensor = content(index).content_as_Tensor()) {
            describe(state.current, *tensor);
        } else if (kind == wire::Content::Integer || kind == wire::Content::Truth || kind == wire::Content::Real) {
            declared = {kind == wire::Content::Integer ? DType::Int64
                        : kind == wire::Content::Truth ? DType::Bool
                                                       : DType::Float64,
                        std::vector<DeclaredDim>(),
                        {},
                        DeclaredDim()};
        } else {
            declared.containers = {{Container::Kind::Opaque}};
        }
        return state.current;
    }

    bool isUnwritten(Int index) { return !slot(index).current || slot(index).viewed; }

    /// The slot whose bytes this one shows: itself, unless it is a view.
    Int baseOf(Int index) {
        constexpr int kMostViewsOfViews = 256;
        for (int step = 0; step < kMostViewsOfViews && isUnwritten(index) && sameBytes_.contains(index); ++step)
            index = sameBytes_.at(index);
        return index;
    }

    /// A view has no instruction, so it becomes one more result of the node that gave its bytes. Without such a node it
    /// stands alone, and whoever reads it also takes what it is a view of.
    void addView(Int index, ValueId base) {
        const ValueId id = write(index);
        slot(index).viewed = base;
        Value& view = model_.values[id];
        const Value& source = model_.values[base];
        markTied(view, source.name);
        // Under other sizes, a list of results has to be as long as its rule says.
        if (source.producer && !(hasOpenSizes_ && givesLists_.contains(source.producer))) {
            view.producer = source.producer;
            model_.nodes[source.producer].outputs.push_back(id);
            return;
        }
        const ValueKind kind = source.kind == ValueKind::Weight ? ValueKind::Weight : ValueKind::Intermediate;
        view.kind = kind;
        if (source.isState()) markState(view);
        if (!source.constant && !hasOpenSizes_) return;
        StoredTensor stored = source.constant ? *source.constant : StoredTensor{view.declared->dtype};
        stored.dims = flat::integers(content(index).content_as_Tensor()->sizes());
        if (stored.place && !stored.place->strides.empty()) stored.place = nullptr;
        builder_.addWeight(id, std::move(stored));
        view.kind = kind;
    }

    ValueId valueIn(Int index) {
        const Int owner = baseOf(index);
        const ValueId base = ownValueIn(owner);
        slot(owner).wasRead = true;
        if (owner == index) return base;
        if (slot(index).viewed != base) addView(index, base);
        const ValueId view = slot(index).current;
        if (!model_.values[view].producer && model_.values[base].kind != ValueKind::Weight) alsoRead_.insert(base);
        return view;
    }

    /// What nothing has written yet is a constant, or state that lasts from one call to the next.
    ValueId ownValueIn(Int index) {
        if (slot(index).current) return slot(index).current;
        const ValueId id = write(index);
        const wire::Tensor* tensor = content(index).content_as_Tensor();
        model_.values[id].kind = ValueKind::Weight;
        if (!tensor) {
            const Argument literal = constantIn(index);
            if (literal.isNumber())
                model_.values[id].constant = std::make_shared<StoredTensor>(StoredTensor{
                    model_.values[id].declared->dtype,
                    {},
                    literal.kind == Argument::Kind::Real ? StoredTensor::Elements(std::vector{literal.real})
                                                         : StoredTensor::Elements(std::vector{literal.integer})});
            if (literal.kind == Argument::Kind::Text)
                model_.values[id].metadata.edit().emplace_back("text", literal.text);
            return id;
        }
        if (tensor->placement()) markState(model_.values[id]);
        if (tensor->dynamism() != 0) return id;
        StoredTensor stored{dtypeFromScalarType(tensor->scalar_type()), flat::integers(tensor->sizes())};
        file_.locate(stored, *tensor);
        file_.addWeight(id, std::move(stored));
        return id;
    }

    Argument constantIn(Int index) const {
        const wire::Slot& held = content(index);
        Argument list{Argument::Kind::List};
        if (const auto* integer = held.content_as_Integer())
            return Argument::ofInteger(std::max<Int>(integer->value(), -kMaxInt));
        if (const auto* truth = held.content_as_Truth()) return Argument::ofBool(truth->value());
        if (const auto* real = held.content_as_Real()) return Argument::ofReal(real->value());
        if (const auto* text = held.content_as_Text()) return Argument::ofText(flat::text(text->value()));
        if (const auto* reals = held.content_as_Reals()) {
            for (const double real : flat::items(reals->items())) list.items.push_back(Argument::ofReal(real));
        } else if (const auto* truths = held.content_as_Truths()) {
            for (const Int truth : flat::integers(truths->items())) list.items.push_back(Argument::ofBool(truth != 0));
        } else {
            return {};
        }
        return list;
    }

    /// The slots that a list points to; nothing if the slot holds no such list.
    std::optional<std::vector<Int>> listIn(Int index) const {
        const wire::Slot& held = content(index);
        if (const auto* list = held.content_as_IntegerIndices()) return flat::integers(list->items());
        if (const auto* list = held.content_as_TensorIndices()) return flat::integers(list->items());
        if (const auto* list = held.content_as_OptionalTensorIndices()) return flat::integers(list->items());
        return std::nullopt;
    }

    Argument single(Int index) {
        if (index < 0) return {};
        return slot(index).current || slot(index).isComputed || content(index).content_as_Tensor()
                   ? reference(valueIn(index))
                   : constantIn(index);
    }

    Argument argument(Int index) {
        const auto items = listIn(index);
        if (!items) return single(index);
        Argument list{Argument::Kind::List};
        for (const Int item : *items) list.items.push_back(single(item));
        return list;
    }

    std::string kernelName(const wire::Call& call) const {
        const wire::Kernel* kernel = flat::at(method_.kernels(), call.callee());
        if (!kernel)
            throw Error(fmt::format("the method {} calls operator {}, which it does not list",
                                    flat::text(method_.name()), call.callee()));
        const std::string overload = flat::text(kernel->overload());
        return flat::text(kernel->name()) + (overload.empty() ? "" : "." + overload);
    }

    /// A loop collects its results so, in a tensor that nothing has written before.
    bool fillsRow(const wire::Call& call) const {
        return kernelName(call).starts_with("executorch_prim::et_copy_index");
    }

    /// The arguments and the results. The result comes last, and before it again as the arguments that are written.
    std::pair<std::vector<Int>, std::vector<Int>> resultsOf(const wire::Call& call) const {
        std::vector<Int> arguments = flat::integers(call.arguments());
        const std::string name = kernelName(call);
        if (arguments.empty()) return {};
        if (fillsRow(call)) return {arguments, {arguments[0]}};
        const Int last = arguments.back();
        const std::vector<Int> results = listIn(last).value_or(std::vector{last});
        arguments.pop_back();
        for (std::size_t left = name.starts_with("executorch_prim") ? 0 : results.size();
             left > 0 && !arguments.empty(); --left) {
            if (arguments.back() != last && std::ranges::count(results, arguments.back()) == 0 &&
                listIn(arguments.back()) != results)
                break;
            if (arguments.size() > 1 || name.find("out") != std::string::npos) arguments.pop_back();
        }
        return {arguments, results};
    }

    void readKernel(const wire::Call& call, Node& node) {
        node.op = kernelName(call);
        const auto [arguments, results] = resultsOf(call);
        for (const Int index : arguments) addArgument(node, "", argument(index));
        for (const Int index : results) node.outputs.push_back(index < 0 ? ValueId() : write(index));
        const std::vector<Int> all = flat::integers(call.arguments());
        if (all.size() > 1 && listIn(all[all.size() - 2]) == results) givesLists_.insert(NodeId(model_.nodes.size()));
    }

    bool holdsSomething(Int index) {
        const wire::Tensor* tensor = content(index).content_as_Tensor();
        return slot(index).current || slot(index).isComputed || !tensor || tensor->data_index() != 0 ||
               (tensor->extras() && tensor->extras()->name());
    }

    /// Whether it has the bytes of a tensor that is yet to be read, which a new result would not be given.
    bool showsUnreadTensor(Int index) {
        const Int owner = baseOf(index);
        if (owner == index || !slot(owner).current || slot(owner).wasRead) return false;
        const NodeId producer = model_.values[slot(owner).current].producer;
        return !producer || model_.nodes[producer].outputs.front() == slot(owner).current;
    }

    GraphId readBlob(std::string_view blob, const std::vector<Int>& arguments) {
        const auto isBounded = [&](Int index) {
            return content(index).content_as_Tensor() && content(index).content_as_Tensor()->dynamism() != 0;
        };
        try {
            return readXnnpackBlob(file_, blob, builder_, graph_, std::ranges::any_of(arguments, isBounded));
        } catch (const Error& error) {
            builder_.notice(
                Severity::Warning, RuleId::UnreadableGraph,
                fmt::format("A delegate of {} cannot be opened: {}.", flat::text(method_.name()), error.what()));
            return {};
        }
    }

    /// Its results are its last arguments: those that hold nothing yet.
    void readDelegate(const wire::DelegateCall& call, Node& node) {
        const wire::Delegate* delegate = flat::at(method_.delegates(), call.callee());
        if (!delegate)
            throw Error(fmt::format("the method {} calls delegate {}, which it does not list",
                                    flat::text(method_.name()), call.callee()));
        node.op = flat::text(delegate->backend());
        node.domain.edit() = "delegate";
        const std::vector<Int> arguments = flat::integers(call.arguments());
        const std::string_view blob = file_.blob(*delegate);
        GraphId& body = blobs_[call.callee()];
        if (!body && node.op == "XnnpackBackend" && !blob.empty()) body = readBlob(blob, arguments);
        std::size_t inputs = arguments.size();
        for (; inputs > 0 && !holdsSomething(arguments[inputs - 1]); --inputs) {
            if (inputs < arguments.size() && showsUnreadTensor(arguments[inputs - 1])) break;
        }
        if (body && model_.graphs[body].outputs.size() <= arguments.size())
            inputs = arguments.size() - model_.graphs[body].outputs.size();
        Argument list{Argument::Kind::List};
        for (std::size_t i = 0; i < inputs; ++i) list.items.push_back(argument(arguments[i]));
        addArgument(node, "inputs", std::move(list));
        for (std::size_t i = inputs; i < arguments.size(); ++i) node.outputs.push_back(write(arguments[i]));
        node.attributes.push_back({"blob_bytes", std::ssize(blob)});
        for (const wire::CompileSpec* spec : flat::items(delegate->specs()))
            node.attributes.push_back({"spec " + flat::text(spec->key()), specText(flat::bytes(spec->value()))});
        if (body) node.attributes.push_back({"graph", body});
    }

    void readInstruction(const wire::Instruction& instruction, Node& node) {
        if (const wire::Call* call = instruction.action_as_Call()) return readKernel(*call, node);
        if (const wire::DelegateCall* call = instruction.action_as_DelegateCall()) return readDelegate(*call, node);
        node.domain.edit() = "instruction";
        if (const wire::Move* move = instruction.action_as_Move()) {
            node.op = "MoveCall";
            addArgument(node, "from", single(move->source()));
            // Each branch moves its result into the same slot, and whoever reads that depends on both.
            if (std::exchange(slot(move->target()).wasMovedInto, true)) addArgument(node, "or", single(move->target()));
            node.outputs = {write(move->target())};
        } else if (const wire::Jump* jump = instruction.action_as_Jump()) {
            node.op = "JumpFalseCall";
            addArgument(node, "condition", single(jump->condition()));
            node.attributes.push_back({"destination", Int{jump->destination()}});
        } else if (const wire::Free* release = instruction.action_as_Free()) {
            node.op = "FreeCall";
            addArgument(node, "value", single(release->slot()));
        } else {
            node.op = "UnknownInstruction";
        }
    }

    /// For each instruction, the branches and loops that it is in. A jump forwards passes over a branch, and one
    /// backwards closes a loop.
    std::vector<ScopeId> scopesOf(const wire::Chain& chain) {
        const auto count = static_cast<Int>(flat::count(chain.instructions()));
        std::multimap<std::pair<Int, Int>, std::string> stretches; // by start, and longest first
        for (Int at = 0; at < count; ++at) {
            const wire::Jump* jump = flat::at(chain.instructions(), at)->action_as_Jump();
            if (!jump) continue;
            const Int to = std::clamp<Int>(jump->destination(), 0, count);
            const bool always = !slot(jump->condition()).isComputed && !slot(jump->condition()).current &&
                                constantIn(jump->condition()) == Argument::ofBool(false);
            if (to <= at) {
                stretches.emplace(std::pair(to, -(at + 1)), fmt::format("loop at {}", to));
            } else {
                stretches.emplace(std::pair(at + 1, -to), fmt::format("{} at {}", always ? "else" : "then", at + 1));
            }
        }
        std::vector<ScopeId> scopes;
        std::vector<std::string_view> path;
        std::vector<Int> ends;
        auto next = stretches.begin();
        for (Int at = 0; at < count; ++at) {
            while (!ends.empty() && ends.back() <= at) ends.pop_back();
            path.resize(ends.size());
            for (; next != stretches.end() && next->first.first <= at; ++next) {
                if (-next->first.second <= at) continue;
                ends.push_back(-next->first.second);
                path.emplace_back(next->second);
            }
            scopes.push_back(builder_.scope(path));
        }
        return scopes;
    }

    /// Among the sizes of an argument, the number of a slot would pass for one more size.
    void nameNumbers(const Node& node) {
        for (const ValueId output : node.outputs) {
            if (output && model_.values[output].declared->number)
                model_.values[output].metadata.edit().emplace_back("name", node.name);
        }
    }

    void readChain(const wire::Chain& chain, const Progress& progress) {
        const std::vector<ScopeId> scopes = scopesOf(chain);
        for (std::size_t at = 0; const wire::Instruction* instruction : flat::items(chain.instructions())) {
            if (at % 1024 == 0) progress.report("Reading", at, scopes.size());
            Node node{.graph = graph_, .scope = scopes[at]};
            alsoRead_.clear();
            readInstruction(*instruction, node);
            node.inputs.insert(node.inputs.end(), alsoRead_.begin(), alsoRead_.end());
            const std::size_t colons = node.op.rfind(':') + 1;
            node.name = fmt::format("{}_{}", node.op.substr(colons, node.op.find('.', colons) - colons), at);
            nameNumbers(node);
            if (const wire::Stack* stack = flat::at(chain.stacks(), static_cast<Int>(at));
                stack && flat::count(stack->frames()) > 0) {
                const wire::Frame* frame =
                    flat::at(stack->frames(), static_cast<Int>(flat::count(stack->frames())) - 1);
                node.metadata = Metadata{{"location", fmt::format("{}:{}", flat::text(frame->file()), frame->line())},
                                         {"source", flat::text(frame->source())}};
            }
            builder_.addNode(std::move(node));
            ++at;
        }
    }

    ProgramFile& file_;
    const wire::Method& method_;
    ModelBuilder& builder_;
    Model& model_;
    GraphId graph_;
    std::vector<SlotState> slots_;
    std::unordered_map<Int, Int> sameBytes_;
    std::set<NodeId> givesLists_;
    std::set<ValueId> alsoRead_; ///< by the instruction at hand, through views that stand alone
    std::map<Int, GraphId> blobs_;
    bool hasOpenSizes_ = false;
};

} // namespace

void readMethod(ProgramFile& file, const wire::Method& method, ModelBuilder& builder, const Progress& progress) {
    MethodReader(file, method, builder).read(progress);
}

} // namespace shapescope::executorch
