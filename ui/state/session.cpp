#include "ui/state/session.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/layout/opening.h"
#include "core/symbolic/parse.h"
#include "ui/state/paths.h"

namespace shapescope {
namespace {

/// Whether the request named a block for the view to show.
bool hasScope(const View& view) {
    return view.scope && view.scope != Outline::kRoot;
}

QStringList companionsOf(const Model& model) {
    constexpr int kMostWatched = 500; // some exporters write a file for each tensor, and the system limits watches
    QStringList paths;
    for (const std::filesystem::path& path : model.companions | std::views::take(kMostWatched)) paths += fromPath(path);
    return paths;
}

} // namespace

Session::Session(const QString& path, const OpenRequest& request, Preferences& preferences,
                 const std::shared_ptr<ChosenSizes>& sizes, QObject* parent)
    : QObject(parent),
      path_(path),
      preferences_(preferences),
      sizes_(sizes ? sizes : std::make_shared<ChosenSizes>(), shown_, this),
      plan_{toPath(path), true},
      watcher_(path) {
    if (QSettings* settings = preferences.settings()) plan_.saved = loadView(*settings, path);
    if (!request.sizes.empty()) plan_.saved.sizing = {}; // the same command must mean the same every time
    // What another view already shows wins over what this one remembers.
    SymbolValues& values = plan_.saved.sizing.values;
    for (const auto& [name, value] : sizes_.values()) values[name] = value;
    sizes_.chosen()->replace(values);
    plan_.request = request;
    plan_.options = preferences.options();
    settled_ = plan_;

    connect(&preferences, &Preferences::optionsChanged, this, &Session::applyOptions);
    connect(sizes_.chosen().get(), &ChosenSizes::changed, this, &Session::applySizes);
    connect(&findings_, &LiveFindings::failed, this, &Session::failed);
    connect(&watcher_, &FileWatcher::settled, this, &Session::reload);
    connect(&job_, &Job::cancelled, this, &Session::abandonPlan);
    connect(&job_, &Job::failed, this, [this](const QString& cause) {
        abandonPlan();
        Q_EMIT failed(cause);
    });
    const std::optional<Camera>& camera = plan_.saved.spot.camera;
    const bool resumes = camera && request.graph.empty() && request.scope.empty() && !request.expand;
    run(resumes ? Arrival{Arrival::Kind::Restore, *camera} : Arrival{Arrival::Kind::First});
}

void Session::run(Arrival arrival) {
    if (arrival.kind != Arrival::Kind::Stay) arrival_ = arrival;
    if (plan_.read) plan_.reveal = {}; // its ids are those of the old model
    job_.start([this, plan = plan_, before = shown_.view()](const Progress& progress) -> std::function<void()> {
        return [this, view = std::make_shared<const View>(prepareView(plan, before.get(), progress))] { adopt(view); };
    });
}

void Session::abandonPlan() {
    // Only a reset has other values in its plan, and they are of no use without the inference that it wanted.
    const SymbolValues values = plan_.reinfer ? settled_.saved.sizing.values : sizes_.values();
    settled_.saved.sizing.values = values;
    plan_ = settled_;
    arrival_ = {};
    nodeToSelect_.clear();
    sizes_.chosen()->replace(values);
}

void Session::adopt(const std::shared_ptr<const View>& view) {
    const std::optional<Selection> wanted = takeWantedSelection(*view);
    const Arrival arrival = takeArrival(*view);
    settleOn(*view);
    watcher_.setCompanions(companionsOf(view->document()->model()));

    // Every part has the new view before any widget hears of it.
    ViewChange change = shown_.replace(view);
    sizes_.follow(change);
    findings_.follow(change);
    selector_.follow(change, wanted);
    look_.follow(change);

    shown_.announce(change, arrival);
    selector_.select(selector_.selection());
    if (arrival.kind == Arrival::Kind::Reveal) Q_EMIT selector_.revealed();
    releaseInBackground(std::move(change.before));
    allowChosenZeros();
}

std::optional<Selection> Session::takeWantedSelection(const View& view) {
    const std::string node = std::exchange(nodeToSelect_, {});
    if (hasScope(view)) return Selection{.block = view.scope};
    if (!node.empty()) return Selection{nodeCalled(view.document()->model(), view.scene.outline().folded.graph, node)};
    if (!plan_.reveal.empty()) return plan_.reveal;
    return std::nullopt;
}

Arrival Session::takeArrival(const View& view) {
    const Arrival planned = std::exchange(arrival_, {});
    return hasScope(view) ? Arrival{Arrival::Kind::Reveal} : planned;
}

void Session::settleOn(const View& view) {
    const Document& document = *view.document();
    const Outline& outline = view.scene.outline();
    const GraphId graph = outline.folded.graph;
    const bool bringsSizes = !plan_.request.sizes.empty();
    SavedView saved = std::move(plan_.saved);
    saved.sizing.assumptions = document.inference().assumptions;
    saved.spot = {graph == Model::kMainGraph ? "" : document.model().graphs[graph].name, openPaths(outline, view.open)};
    settled_ = {.path = plan_.path, .saved = std::move(saved), .options = plan_.options};
    plan_ = settled_;
    if (bringsSizes) sizes_.chosen()->update(view.values);
}

void Session::reveal(const Selection& selection) {
    const Member member = memberFor(shown_.model(), shown_.outline(), selection);
    const GraphId holder = graphOf(shown_.model(), selection);
    if (holder && holder != shown_.graph() && !member.unit) {
        leaveFor({});
        plan_.reveal = selection;
        return run({Arrival::Kind::Reveal});
    }
    selector_.select(selection);
    OpenBlocks open = shown_.view()->open;
    if (member != Member() && openAround(shown_.outline(), member, open))
        return setOpenBlocks(open, {Arrival::Kind::Reveal});
    Q_EMIT selector_.revealed();
}

void Session::setOpenBlocks(const OpenBlocks& open, Arrival arrival) {
    plan_.saved.spot = {settled_.saved.spot.graph, openPaths(shown_.outline(), open)};
    plan_.reveal = {};
    run(arrival);
}

void Session::setOpen(BlockId block, bool isOpen, bool deep) {
    // From the plan, so that a click made while the last one is still being laid out adds to it.
    OpenBlocks open = shown_.view()->open;
    if (const Spot& spot = plan_.saved.spot;
        job_.isRunning() && spot.openBlocks && spot.graph == settled_.saved.spot.graph) {
        for (const BlockId id : open.ids()) open[id] = spot.openBlocks->contains(shown_.outline().blocks[id].path);
    }
    open[block] = isOpen;
    if (deep) setOpenDeep(shown_.outline(), block, isOpen, open);
    if (isOpen) openAround(shown_.outline(), {.block = block}, open);
    setOpenBlocks(open);
}

void Session::expandTo(int levels) {
    setOpenBlocks(openLevels(shown_.outline(), levels), {levels == 0 ? Arrival::Kind::First : Arrival::Kind::Stay});
}

void Session::leaveFor(Spot spot) {
    if (plan_.saved.spot.graph == settled_.saved.spot.graph && plan_.reveal.empty()) {
        history_.push_back({{settled_.saved.spot.graph, settled_.saved.spot.openBlocks, camera_},
                            selector_.selection().node ? shown_.nameOf(selector_.selection()) : ""});
    }
    plan_.saved.spot = std::move(spot);
    plan_.reveal = {};
}

void Session::enter(GraphId graph) {
    if (graph == shown_.graph()) return;
    const std::string name = graph == Model::kMainGraph ? "" : shown_.model().graphs[graph].name;
    const auto visited = std::ranges::find(history_, name, [](const Visit& visit) { return visit.spot.graph; });
    if (visited != history_.end()) {
        history_.erase(visited + 1, history_.end());
        goBack();
        return;
    }
    leaveFor({name});
    run({Arrival::Kind::First});
}

bool Session::goBack() {
    if (history_.empty()) {
        if (shown_.graph() == Model::kMainGraph) return false;
        plan_.saved.spot = {};
        plan_.reveal = {shown_.model().graphs[shown_.graph()].owner};
        run({plan_.reveal.empty() ? Arrival::Kind::First : Arrival::Kind::Reveal});
        return true;
    }
    const Visit visit = std::move(history_.back());
    history_.pop_back();
    plan_.saved.spot = visit.spot;
    plan_.reveal = {};
    nodeToSelect_ = visit.selectedNode;
    run(visit.spot.camera ? Arrival{Arrival::Kind::Restore, *visit.spot.camera} : Arrival{Arrival::Kind::First});
    return true;
}

void Session::applySizes() {
    plan_.saved.sizing.values = sizes_.values();
    settled_.saved.sizing.values = sizes_.values();
    allowChosenZeros();
    // The expressions are not written for these sizes, so only inference with the numbers can tell the shapes.
    if (shown_.isLoaded() && sizes_.binding().firstUnmet() && !sizes_.binding().atSizes()) {
        plan_.reinfer = true;
        run();
    }
}

/// The shapes were simplified on the assumption that each symbol is at least 1.
void Session::allowChosenZeros() {
    if (!shown_.isLoaded()) return;
    const Inference& inference = shown_.inference();
    bool isNews = false;
    for (const SymbolId id : inference.symbols.ids()) {
        const Symbol& symbol = inference.symbols[id];
        const bool assumedPositive = symbol.kind == Symbol::Kind::Free && symbol.declaredRange.min == 1;
        if (!assumedPositive || sizes_.binding().value(id) != 0 || !sizes_.isChosen(id)) continue;
        isNews = plan_.saved.sizing.assumptions.mayBeZero.insert(inference.names[id]).second || isNews;
    }
    if (!isNews) return;
    plan_.reinfer = true;
    run();
}

std::string Session::whyNotCalled(SymbolId symbol, const std::string& name) const {
    if (!name.empty() && !isSymbolName(name))
        return fmt::format("\"{}\" is no name for a symbol: use letters, digits and _", name);
    const Inference& inference = shown_.inference();
    const std::string& wanted = name.empty() ? inference.names[symbol] : name;
    for (const SymbolId other : shown_.names().ids()) {
        if (other != symbol && inference.symbols[other].used && shown_.names()[other] == wanted)
            return fmt::format("another symbol is already called {}", wanted);
    }
    return {};
}

void Session::rename(SymbolId symbol, const std::string& name) {
    if (const std::string problem = whyNotCalled(symbol, name); !problem.empty()) {
        Q_EMIT failed(QString::fromStdString(problem));
        return;
    }
    const std::string& own = shown_.inference().names[symbol];
    plan_.saved.renames.erase(own);
    if (!name.empty()) plan_.saved.renames[own] = name;
    run();
}

void Session::whatIf(std::vector<InputRequest> inputs) {
    plan_.saved.sizing.assumptions.inputs.clear();
    plan_.request.sizes = {.sets = {}, .inputs = {}, .fixes = true, .requests = std::move(inputs)};
    plan_.reinfer = true;
    run();
}

void Session::applyOptions() {
    const ViewOptions& options = preferences_.options();
    const bool needsLayout = options.folding != plan_.options.folding || options.display != plan_.options.display;
    if (options.folding.blocks != plan_.options.folding.blocks) plan_.saved.spot.openBlocks.reset();
    plan_.options = options;
    if (needsLayout) run();
}

void Session::reload() {
    plan_.read = true;
    run();
}

void Session::reset() {
    plan_.reinfer = plan_.saved.sizing.assumptions != Assumptions();
    plan_.saved = {};
    plan_.reveal = {};
    history_.clear();
    selector_.clear();
    const SymbolValues before = sizes_.values();
    sizes_.chosen()->replace({});
    settled_.saved.sizing.values = before; // for a reset that is cancelled
    run({Arrival::Kind::First});
}

void Session::saveView() const {
    if (!shown_.isLoaded() || !preferences_.settings()) return;
    SavedView view = settled_.saved;
    view.spot.camera = camera_;
    storeView(*preferences_.settings(), path_, view);
}

} // namespace shapescope
