// What happens inside an open window, on the model that the first argument names. The second is a folder of GraphNet
// samples, and further ones are models whose crossings to count.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <QApplication>
#include <QLineEdit>
#include <QSlider>
#include <QTimer>
#include <chrono>

#include "core/formats/formats.h"
#include "core/layout/opening.h"
#include "core/library/scan.h"
#include "tests/support/scenes.h"
#include "ui/canvas/canvas.h"
#include "ui/panels/search_panel.h"
#include "ui/state/session.h"
#include "ui/window/main_window.h"

namespace shapescope {
namespace {

using Step = std::function<void(int)>;

void add(const char* name, int steps, const Step& step) {
    benchmark::RegisterBenchmark(
        name,
        [step](benchmark::State& state) {
            std::vector<double> times;
            while (state.KeepRunning()) {
                const auto start = std::chrono::steady_clock::now();
                step(static_cast<int>(times.size()));
                times.push_back(
                    std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
            }
            std::ranges::sort(times);
            state.counters["median_ms"] = times[times.size() / 2];
            state.counters["p95_ms"] = times[times.size() * 95 / 100];
            state.counters["max_ms"] = times.back();
        })
        ->Iterations(steps)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
}

/// Until the window has painted all that follows from the last action.
void paintAll() {
    for (int round = 0; round < 2; ++round) QApplication::processEvents();
}

void settle(const MainWindow& window) {
    while (window.isBusy()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    paintAll();
}

void addWindowSteps(MainWindow& window) {
    Session& session = *window.currentTab().onlySession();
    Canvas& canvas = *window.findChild<Canvas*>();
    // From box to box, so that no frame is an empty one.
    const auto box = [&session](int step) {
        const UnitId unit((session.shown().outline().places.size() / 2 + static_cast<std::size_t>(step)) %
                          session.shown().outline().places.size());
        return qt(session.shown().scene().rectOf({unit}).value_or(Rect())).center();
    };
    const QPointF middle = box(0);
    const auto look = [&canvas](QPointF centre, double zoom) {
        canvas.setCamera({centre, zoom});
        paintAll();
    };
    add("pan", 300, [=](int i) { look(box(i), 1); });
    add("pan, smallest text", 300, [=](int i) { look(box(i), 0.45); });
    add("zoom, from 200% to all of it", 300, [=](int i) { look(middle, 2 * std::pow(0.97, i)); });
    const auto slide = [=, &window](int i) {
        if (i == 0) look(middle, 1);
        const auto sliders = window.findChildren<QSlider*>();
        sliders[i % sliders.size()]->setValue(10 + i / 4 + (i % 4 == 2 ? 30 : 0));
        paintAll();
    };
    add("slider step", 200, slide);
    add("single slider step, with the inspector", 60, [slide, &window](int i) {
        // The inspector follows the first step after a pause as soon as its totals arrive.
        window.findChild<QTimer*>("inspectorPause")->stop();
        slide(i);
        settle(window);
    });
    add("switching the theme", 10, [&session, &window](int /*i*/) {
        ViewOptions options = session.preferences().options();
        options.dark = !options.dark;
        session.preferences().setOptions(options);
        settle(window);
    });
    const auto type = [&window](int i) {
        static const QStringList kQueries{"self_attn/Softmax", "op:MatMul dim:batch", "layers.217 dtype:f32"};
        const QString& query = kQueries[i / 17 % kQueries.size()];
        window.findChild<QLineEdit*>("search")->setText(query.left(1 + i % 17));
        paintAll();
    };
    add("search keystroke", 204, type);
    add("search keystroke, until its results show", 204, [type, &window](int i) {
        bool shown = false;
        const auto waiting =
            QObject::connect(window.findChild<SearchPanel*>(), &SearchPanel::resultsChanged, [&] { shown = true; });
        type(i);
        while (!shown) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        paintAll();
        QObject::disconnect(waiting);
    });
    add("opening or closing one block", 100, [&session, &window](int i) {
        const BlockId block(1 + static_cast<std::size_t>(i / 2) * 37 % (session.shown().outline().blocks.size() - 1));
        session.setOpen(block, i % 2 == 1, false);
        settle(window);
    });
}

int runBenchmarks(int count, char** values) {
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("QT_QPA_PLATFORM", "offscreen").toUtf8());
    benchmark::Initialize(&count, values);
    const QApplication application(count, values);
    if (count < 3) return 2;

    const Model model = readModel(values[1]);
    add("inference", 7, [&](int) { benchmark::DoNotOptimize(infer(model)); });
    const SizedDocument sized = openDocument(values[1]);
    add("new binding, with its costs", 200, [&](int i) {
        SymbolValues sizes;
        for (const std::string& name : sized.document->inference().names) sizes[name] = i + 1;
        const Binding binding(sized.document->inference(), sizes);
        benchmark::DoNotOptimize(sized.document->cost().macs(binding));
        benchmark::DoNotOptimize(sized.document->cost().peakActivationBytes(binding));
    });

    const std::vector<std::filesystem::path> samples = modelsUnder(values[2]);
    add("opening and inferring a GraphNet sample", static_cast<int>(samples.size()), [&](int i) {
        benchmark::DoNotOptimize(openDocument(samples[static_cast<std::size_t>(i)]).document->cost().parameters());
    });

    Preferences preferences(nullptr);
    MainWindow window(preferences);
    window.resize(1600, 1000);
    window.open({values[1]}, {.expand = kAllLevels});
    window.show();
    settle(window);
    addWindowSteps(window);
    benchmark::RunSpecifiedBenchmarks();

    for (const char* path : std::span(values, static_cast<std::size_t>(count)).subspan(3)) {
        const auto builder = test::builderFor(openDocument(path).document, {false, false, false, false});
        const Scene scene = builder->build(openLevels(*builder->source()->outline, 0));
        fmt::print("crossings with only constants inlined: {:4} in {}\n", test::crossingsIn(*scene.root), path);
    }
    return 0;
}

} // namespace
} // namespace shapescope

int main(int count, char** values) { // NOLINT(bugprone-exception-escape): an escaping exception fails the run
    return shapescope::runBenchmarks(count, values);
}
