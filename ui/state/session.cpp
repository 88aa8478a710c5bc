#include "ui/state/session.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/formats/wrapped.h"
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
      watcher_(fromPath(pathOnDisk(toPath(path)))) {
    if (QSettings* settings = preferences.settings()) plan_.saved = loadView(*settings, path);
    if (!request.sizes.empty()) plan_.saved.sizing = {}; // the same command must mean the same every time
    if (request.view) plan_.saved = request.view->saved;
    // What another view already shows wins over what this one remembers.
    SymbolValues& values = plan_.saved.sizing.values;
    for (const auto& [name, value] : sizes_.values()) values[name] = value;
    sizes_.chosen()->replace(values);
    plan_.request = request;
    plan_.data = request.data;
    plan_.options = preferences.options();
    settled_ = plan_;

    connect(&preferences, &Preferences::optionsChanged, this, &Session::applyOptions);
    connect(sizes_.chosen().get(), &ChosenSizes::changed, this, &Session::applySizes);
    connect(&findings_, &LiveFindings::failed, this, &Session::failed);
    connect(&notes_, &Notes::failed, this, &Session::failed);
    connect(&selector_, &Selector::aboutToExplain, this, [this](ValueId value, Int axis) {
        startJump();
        lastAsked_ = Question{byName(shown_, {.value = value}), axis};
    });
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
    plan_.room = room_;
    plan_.drawing = returningTo_ ? returningTo_->drawing : Drawing();
    job_.start([this, plan = plan_, before = shown_.view()](const Progress& progress) -> std::function<void()> {
        return
            [this, view = std::make_shared<const View>(prepareView(plan, before.get(), progress))] { receive(view); };
    });
}

/// The file is read while the window is still being built, so the canvas's size may be known only now.
void Session::receive(const std::shared_ptr<const View>& view) {
    constexpr QSizeF kUsualRoom(1000, 900); // for a tab that has not been shown yet
    if (!view->awaitsRoom) return adopt(view);
    plan_.room = room_.isValid() ? room_ : kUsualRoom;
    job_.start([this, view, plan = plan_](const Progress& progress) -> std::function<void()> {
        return [this, opened = std::make_shared<const View>(fitted(*view, plan, progress))] { adopt(opened); };
    });
}

void Session::abandonPlan() {
    // Only a reset has other values in its plan, and they are of no use without the inference that it wanted.
    const SymbolValues values = plan_.reinfer ? settled_.saved.sizing.values : sizes_.values();
    settled_.saved.sizing.values = values;
    plan_ = settled_;
    arrival_ = {};
    returningTo_.reset();
    sizes_.chosen()->replace(values);
}

void Session::adopt(const std::shared_ptr<const View>& view) {
    const std::optional<Selection> wanted = wantedSelection(*view);
    const Arrival arrival = takeArrival(*view);
    const std::shared_ptr<const ViewFile> file = plan_.request.view;
    const std::shared_ptr<const Measurements> measured = view->measurements;
    const Measurements* earlier = shown_.isLoaded() ? shown_.measurements() : nullptr;
    const bool hasNewFiles = measured && (!earlier || earlier->files != measured->files);
    settleOn(*view, hasNewFiles ? measured->sizes : SymbolValues());
    watcher_.setCompanions(companionsOf(view->document()->model()));

    // Every part has the new view before any widget hears of it.
    ViewChange change = shown_.replace(view);
    sizes_.follow(change);
    findings_.follow(change);
    selector_.follow(change, wanted);
    notes_.follow(change);
    look_.follow(change);

    shown_.announce(change, arrival);
    if (const std::optional<Visit> visit = std::exchange(returningTo_, {})) restoreMarks(*visit);
    selector_.select(wanted.value_or(selector_.selection()));
    if (arrival.kind == Arrival::Kind::Reveal) Q_EMIT selector_.revealed();
    releaseInBackground(std::move(change.before));
    allowChosenZeros();
    if (file) notes_.merge(file->notes);
    if (file) Q_EMIT viewOpened(QString::fromStdString(view->otherModel));
    if (!view->dataProblem.empty()) Q_EMIT failed(QString::fromStdString(view->dataProblem));
    if (hasNewFiles && measured->firstAmiss) reveal({.value = measured->firstAmiss});
}

std::optional<Selection> Session::wantedSelection(const View& view) const {
    if (hasScope(view)) return Selection{.block = view.scope};
    if (returningTo_) return foundIn(view, returningTo_->selected);
    if (!plan_.reveal.empty()) return plan_.reveal;
    return std::nullopt;
}

Arrival Session::takeArrival(const View& view) {
    Arrival planned = std::exchange(arrival_, {});
    if (const auto& file = plan_.request.view)
        planned.camera.centre = pointAt(view.scene, file->landmark).value_or(planned.camera.centre);
    const bool hasMoved = returningTo_ && returningTo_->selected != NamedSelection() &&
                          returningTo_->sceneSize != qt(view.scene.bounds()).size();
    if (hasScope(view) || hasMoved) return {Arrival::Kind::Reveal};
    const bool keepsBlocks = shown_.isLoaded() && &shown_.outline() == &view.scene.outline();
    return planned.block && !keepsBlocks ? Arrival() : planned;
}

void Session::settleOn(const View& view, const SymbolValues& measuredSizes) {
    const Document& document = *view.document();
    const Outline& outline = view.scene.outline();
    const GraphId graph = outline.folded.graph;
    const bool bringsSizes = !plan_.request.sizes.empty();
    SavedView saved = std::move(plan_.saved);
    saved.sizing.assumptions = document.inference().assumptions;
    saved.spot = {graph == document.workingGraph() ? "" : document.model().graphs[graph].name,
                  openPaths(outline, view.open)};
    settled_ = {.path = plan_.path, .saved = std::move(saved), .options = plan_.options};
    if (view.measurements) settled_.data = view.measurements->files;
    plan_ = settled_;
    if (!measuredSizes.empty()) sizes_.chosen()->update(measuredSizes);
    if (bringsSizes) sizes_.chosen()->update(view.values);
}

void Session::reveal(const Selection& selection) {
    const Member member = memberFor(shown_.model(), shown_.outline(), selection);
    const GraphId holder = graphOf(shown_.model(), selection);
    if (holder && holder != shown_.graph() && !member.unit) {
        startJump();
        leaveFor({});
        plan_.reveal = selection;
        return run({Arrival::Kind::Reveal});
    }
    OpenBlocks open = shown_.view()->open;
    const bool opens = member != Member() && openAround(shown_.outline(), member, open);
    if (opens || returningTo_) {
        startJump();
        selector_.select(selection);
        return setOpenBlocks(open, {Arrival::Kind::Reveal});
    }
    const Stop from = here();
    selector_.select(selection);
    Q_EMIT selector_.revealed();
    // A click on a row asks twice, and the second time leads nowhere.
    if (!isOnTheWay() && here() != from) Q_EMIT jumped(from);
}

void Session::setOpenBlocks(const OpenBlocks& open, Arrival arrival) {
    plan_.saved.spot = {settled_.saved.spot.graph, openPaths(shown_.outline(), open)};
    plan_.reveal = {};
    returningTo_.reset();
    arrival_ = {};
    run(arrival);
}

void Session::setOpen(BlockId block, bool isOpen, bool deep) {
    startJump();
    // From the plan, so that a click made while the last one is still being laid out adds to it.
    OpenBlocks open = shown_.view()->open;
    if (const Spot& spot = plan_.saved.spot;
        job_.isRunning() && spot.openBlocks && spot.graph == settled_.saved.spot.graph) {
        open = openByPaths(shown_.outline(), *spot.openBlocks);
    }
    open[block] = isOpen;
    if (deep) setOpenDeep(shown_.outline(), block, isOpen, open);
    if (isOpen) openAround(shown_.outline(), {.block = block}, open);
    setOpenBlocks(open, isOpen ? Arrival{.kind = Arrival::Kind::Frame, .block = block} : Arrival());
}

void Session::expandTo(int levels) {
    startJump();
    setOpenBlocks(openLevels(shown_.outline(), levels), {levels == 0 ? Arrival::Kind::First : Arrival::Kind::Frame});
}

void Session::leaveFor(Spot spot) {
    if (plan_.saved.spot.graph == settled_.saved.spot.graph && plan_.reveal.empty()) trail_.push_back(presentVisit());
    plan_.saved.spot = std::move(spot);
    plan_.reveal = {};
    returningTo_.reset();
}

void Session::enter(GraphId graph) {
    if (graph == shown_.graph()) return;
    startJump();
    const std::string name = graph == shown_.document().workingGraph() ? "" : shown_.model().graphs[graph].name;
    const auto visited = std::ranges::find(trail_, name, [](const Visit& visit) { return visit.spot.graph; });
    if (visited != trail_.end()) return returnTo({*visited, {trail_.begin(), visited}});
    leaveFor({name});
    run({Arrival::Kind::First});
}

bool Session::leaveGraph() {
    if (trail_.empty() && shown_.graph() == Model::kMainGraph) return false;
    startJump();
    if (!trail_.empty()) {
        returnTo({trail_.back(), {trail_.begin(), trail_.end() - 1}});
        return true;
    }
    plan_.saved.spot = {};
    plan_.reveal = {shown_.model().graphs[shown_.graph()].owner};
    returningTo_.reset();
    run({plan_.reveal.empty() ? Arrival::Kind::First : Arrival::Kind::Reveal});
    return true;
}

/// A jump that overtakes another starts where that one did, which is already known.
void Session::startJump() {
    if (shown_.isLoaded() && (returningTo_ || !isOnTheWay())) Q_EMIT jumped(here());
}

Visit Session::presentVisit() const {
    return {{settled_.saved.spot.graph, settled_.saved.spot.openBlocks, camera_},
            qt(shown_.scene().bounds()).size(),
            {shown_.scene().source, shown_.scene().root},
            byName(shown_, selector_.selection()),
            selector_.why() ? lastAsked_ : std::nullopt};
}

Stop Session::here() const {
    return {returningTo_ ? *returningTo_ : presentVisit(), trail_};
}

void Session::returnTo(const Stop& stop) {
    const std::optional<Camera>& camera = stop.visit.spot.camera;
    trail_ = stop.trail;
    returningTo_ = stop.visit;
    plan_.saved.spot = stop.visit.spot;
    plan_.reveal = {};
    run(camera ? Arrival{Arrival::Kind::Restore, *camera} : Arrival{Arrival::Kind::First});
}

void Session::restoreMarks(const Visit& visit) {
    const QSignalBlocker noJump(this);
    if (selector_.why()) selector_.clear();
    if (!visit.asked) return;
    if (const ValueId value = foundIn(*shown_.view(), visit.asked->tensor).value)
        selector_.explain(value, visit.asked->axis);
}

void Session::fillMenu(QMenu& menu, const Pointed& pointed) {
    if (menuMaker_ && shown_.isLoaded()) menuMaker_(menu, pointed);
}

void Session::applySizes() {
    plan_.saved.sizing.values = sizes_.values();
    settled_.saved.sizing.values = sizes_.values();
    allowChosenZeros();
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
        return fmt::format("\"{}\" cannot be the name of a symbol: use letters, digits and _", name);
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

void Session::addMeasurements(const std::vector<std::filesystem::path>& files) {
    plan_.data.insert(plan_.data.end(), files.begin(), files.end());
    run();
}

void Session::removeMeasurements() {
    plan_.data.clear();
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
    startJump();
    plan_.reinfer = plan_.saved.sizing.assumptions != Assumptions();
    plan_.saved = {};
    plan_.reveal = {};
    trail_.clear();
    returningTo_.reset();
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

void Session::openView(const std::shared_ptr<const ViewFile>& file) {
    startJump();
    plan_.reinfer = plan_.reinfer || plan_.saved.sizing.assumptions != file->saved.sizing.assumptions;
    plan_.saved = file->saved;
    plan_.request.view = file;
    plan_.reveal = {};
    trail_.clear();
    returningTo_.reset();
    sizes_.chosen()->replace(file->saved.sizing.values);
    const std::optional<Camera>& camera = file->saved.spot.camera;
    run(camera ? Arrival{Arrival::Kind::Restore, *camera} : Arrival{Arrival::Kind::First});
}

ViewFile Session::viewToShare() const {
    ViewFile file{.model = {}, .saved = settled_.saved, .notes = notes_.all()};
    file.saved.spot.camera = camera_;
    if (camera_) file.landmark = landmarkNear(shown_.scene(), camera_->centre);
    return file;
}

void Session::visitNote(std::size_t index) {
    if (const Selection found = notes_.places().at(index); !found.empty()) return reveal(found);
    const NamedSelection& place = notes_.all().at(index).place;
    startJump();
    leaveFor({shown_.model().graphs[graphOf(shown_.model(), place)].name});
    plan_.request.scope = place.block;
    run({Arrival::Kind::Reveal});
}

} // namespace shapescope
