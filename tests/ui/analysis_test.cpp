#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QScrollBar>
#include <QSlider>
#include <QTableView>
#include <QTextBrowser>
#include <numeric>

#include "core/base/text.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/panels/dimensions_panel.h"
#include "ui/panels/heat_map.h"
#include "ui/panels/plot.h"
#include "ui/panels/tables_panel.h"
#include "ui/panels/values_panel.h"
#include "ui/render/card_painter.h"
#include "ui/window/banner.h"

namespace shapescope::test {

/// Why, findings, cost, tables and weights, in the window.
class AnalysisTest : public QObject {
    Q_OBJECT

    static QString page(const Driver& driver, const char* name) {
        return driver.find<QTextBrowser>(name).toPlainText();
    }
    static QString cellOf(const Driver& driver, int row, int column) {
        return driver.find<QTableView>("table").model()->index(row, column).data().toString();
    }

    static std::filesystem::path widening() {
        std::vector<float> ramp(600);
        std::iota(ramp.begin(), ramp.end(), 0.0F);
        return save(model(input("a", "past,1") + input("b", "seq,1") + floats("w", ramp) +
                          node("Concat", {"a", "b"}, {"c"}, attribute("axis", Int{0})) +
                          node("Mul", {"c", "w"}, {"wide"}) + node("ReduceMax", {"wide"}, {"y"}) + output("y")),
                    "widening.onnx");
    }

    /// Each input has a symbol of its own, which a weight fixes.
    static std::filesystem::path frozenInputs(int count) {
        Bytes graph = weight("w", {4, 1});
        for (int i = 0; i < count; ++i) {
            const std::string number = std::to_string(i);
            graph += input("x" + number, "n" + number + ",1") + output("y" + number) +
                     node("Concat", {"x" + number, "w"}, {"y" + number}, attribute("axis", Int{1}));
        }
        return save(model(graph), "frozen" + std::to_string(count) + ".onnx");
    }

private Q_SLOTS:
    void aSmallHeatMapKeepsASingleOutlier() {
        const Preferences preferences(nullptr);
        HeatMap map(preferences, nullptr);
        map.resize(100, 90);
        for (std::size_t position = 9700; position < 9705; ++position) {
            Statistics statistics{.max = 1, .cellRows = 192, .cellColumns = 192};
            statistics.cells.resize(std::size_t{192} * 192);
            statistics.cells[position] = NAN;
            map.show(std::make_shared<const Statistics>(statistics));
            const QImage image = map.grab().toImage().convertToFormat(QImage::Format_RGB32);
            const std::span pixels(reinterpret_cast<const QRgb*>(image.constBits()),
                                   image.sizeInBytes() / sizeof(QRgb));
            QVERIFY(std::ranges::count(pixels, qRgb(255, 0, 255)) > 0);
        }
    }

    void clickingADimensionSaysWhyAndLightsItsPath() {
        Driver driver;
        driver.drop({widening()});
        Session& session = driver.session();
        const NodeId product = driver.nodeOf("Mul");
        const ValueId wide = session.shown().model().nodes[product].outputs[0];
        // Along the label below the box, from its dtype to its last axis.
        std::vector<std::optional<std::size_t>> axes;
        QPoint onFirstAxis;
        const QRectF box = driver.rectOf(driver.boxOf(product));
        for (QPoint point(0, qRound(box.bottom())); axes.size() < 3 && point.y() < box.bottom() + 60; point.ry() += 4) {
            axes.clear();
            for (point.setX(0); point.x() < driver.canvas().width(); point.rx() += 3) {
                const Hit hit = session.shown().scene().hitAt(toPoint(driver.canvas().toScene(point)), 0);
                const auto axis = axisAt(session.shown().scene(), session.sizes().binding(), hit);
                if (hit.value == wide && (axes.empty() || axes.back() != axis)) axes.push_back(axis);
                if (hit.value == wide && axis == 0U) onFirstAxis = point;
            }
        }
        QVERIFY(axes.size() >= 3 && !axes[0] && axes[1] == 0U && axes[2] == 1U);
        driver.click(onFirstAxis);
        VERIFY_CONTAINS(page(driver, "inspector"), "WHY AXIS 0");
        VERIFY_CONTAINS(page(driver, "inspector").simplified(), "Concat past + seq axis 0 is the sum of the joined");
        QVERIFY(session.look().appearance().highlight->marks.nodes[driver.nodeOf("Concat")]);
        QVERIFY(!session.look().appearance().highlight->marks.nodes[driver.nodeOf("ReduceMax")]);
        driver.click(driver.titleOf(driver.boxOf(driver.nodeOf("ReduceMax"))));
        QVERIFY(!session.selector().why() && !session.look().appearance().highlight);
    }

    void findingsHaveAPanelAndBadgesAndFollowTheSizes() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/frozen_batch")});
        driver.press("Ctrl+1");
        VERIFY_CONTAINS(page(driver, "findings"), "batch is declared dynamic");
        VERIFY_CONTAINS(page(driver, "findings"), "features = pooled.reshape(1, -1)");
        QCOMPARE(driver.shown().model().nodes[driver.appearance().badges.at(0).first].name, "features");
        driver.setSize("batch", 2);
        driver.settle();
        VERIFY_CONTAINS(page(driver, "findings"), "At batch = 2 the model stops at logits");
    }

    void findingsAreSearchedInAJobAndTheLastSizesWin() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/frozen_batch")});
        driver.press("Ctrl+1");
        const QString before = page(driver, "findings");
        QStringList seen;
        const LiveFindings& found = driver.session().findings();
        connect(&found, &LiveFindings::changed, &driver.window, [&] { seen += qt(found.all().front().message); });
        for (const Int size : {2, 3, 4}) driver.setSize("batch", size);
        QVERIFY(driver.window.isBusy());
        QCOMPARE(page(driver, "findings"), before);
        driver.settle();
        QCOMPARE(seen.size(), 1);
        VERIFY_CONTAINS(seen.front(), "At batch = 4");
    }

    void scrollingReachesEverySlider() {
        Driver driver;
        driver.drop({frozenInputs(103)});
        const auto sliders = [&] { return driver.tab().findChildren<QSlider*>().size(); };
        QVERIFY(sliders() < 20);
        QScrollBar* bar = driver.tab().findChild<DimensionsPanel*>()->findChild<QScrollArea*>()->verticalScrollBar();
        for (int scroll = 0; scroll < 20; ++scroll) {
            bar->triggerAction(QScrollBar::SliderToMaximum);
            driver.settle();
        }
        QCOMPARE(sliders(), 103);
    }

    void findingsPastTheLimitAreCounted() {
        Driver driver;
        driver.drop({frozenInputs(207)});
        driver.press("Ctrl+1");
        const Findings& all = driver.session().findings().all();
        QCOMPARE(all.size(), 207U);
        QCOMPARE(page(driver, "findings").count("frozen-dim"), 200);
        VERIFY_CONTAINS(page(driver, "findings"), "and 7 more");
        driver.selector().select({all.back().nodes.back()});
        VERIFY_CONTAINS(page(driver, "inspector"), qt(all.back().message));
    }

    void eachSpanOfATypeKnowsItsAxis() {
        const Opened opened = openGraph(input("x", "2,3,n") + ints("from", {0}) + ints("to", {5}) + ints("axis", {2}) +
                                        node("Slice", {"x", "from", "to", "axis"}, {"y"}) + output("y"));
        const StyledText text = TypeWriter(opened.inference().names).type(opened.inference().types[opened.value("y")]);
        QCOMPARE(plainText(text), "f32 [2, 3, min(n, 5)]");
        std::string axes;
        for (std::size_t column = 0; column <= plainText(text).size(); ++column) {
            const auto axis = axisAtColumn(text, column);
            axes += axis ? std::to_string(*axis) : ".";
        }
        QCOMPARE(axes, ".....000111222222222..");
        QCOMPARE(withoutAxes(text).at(1).text, " [2, 3, min(");
    }

    void aSizeAndItsExpressionHaveTheSameAxis() {
        Driver driver;
        driver.drop({widening()});
        driver.setSize("past", 3);
        driver.setSize("seq", 4);
        driver.settle();
        const Scene& scene = driver.shown().scene();
        const NodeId product = driver.nodeOf("Mul");
        const ValueId wide = driver.shown().model().nodes[product].outputs[0];
        const Rect box = scene.rectOf(driver.boxOf(product)).value();
        // For each line of the label, how many pixels each axis takes.
        std::vector<std::array<int, 2>> lines;
        for (int down = 0; down < 70; ++down) {
            std::array<int, 2> widths{};
            for (int x = 0; x < scene.bounds().width; ++x) {
                const Hit hit = scene.hitAt({static_cast<double>(x), box.y + box.height + down}, 0);
                if (hit.value != wide) continue;
                if (const auto axis = axisAt(scene, driver.session().sizes().binding(), hit)) widths.at(*axis) += 1;
            }
            if (widths[0] > 0 && (lines.empty() || lines.back() != widths)) lines.push_back(widths);
        }
        const auto letters = [](int pixels) { return qRound(pixels / textWidth()("0", Font::Mono)); };
        QCOMPARE(lines.size(), 1U);
        QCOMPARE(letters(lines[0][0]), QString("7, ").size() + QString("past + seq").size());
        QCOMPARE(letters(lines[0][1]), QString("600").size());
    }

    void blocksTakeTheColourOfTheirSumAtThePresentSizes() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/unet.onnx")});
        driver.preferences.setOptions({.folding = {}, .display = {}, .colorMode = ColorMode::Flops});
        driver.settle();
        const Int atExamples = (*driver.appearance().blockAmounts)[Outline::kRoot].value();
        for (const char* name : {"batch", "height", "width"}) driver.setSize(name, 64);
        driver.settle();
        const Appearance appearance = driver.appearance();
        const Int total = driver.shown().document().cost().macs(appearance.binding).value();
        QCOMPARE((*appearance.blockAmounts)[Outline::kRoot], total);
        QVERIFY(total != atExamples);
        QCOMPARE(blockColor(driver.shown().scene(), appearance, Outline::kRoot),
                 appearance.theme->heat(multiplyAddsMetric()->level(total)));
    }

    void aThirdMetricGetsColoursALegendAndColumns() {
        Driver driver;
        driver.drop({widening()});
        const auto operands = std::make_shared<const Metric>(Metric{
            .name = "Operands",
            .heading = "Most operands",
            .sum = Metric::Sum::Largest,
            .scale = {2, 3, 4, 5},
            .whyUnknown = "not counted",
            .ofNode = [](const Model& own, const Inference&, const Binding&,
                         NodeId id) { return std::ssize(own.nodes[id].inputs); },
        });
        const Scene& scene = driver.shown().scene();
        Appearance appearance = driver.appearance();
        appearance.metric = operands;
        QCOMPARE(headerColor(scene, appearance, driver.nodeOf("ReduceMax")), appearance.theme->heat(0));
        QCOMPARE(headerColor(scene, appearance, driver.nodeOf("Mul")), appearance.theme->heat(1));
        const Legend legend = legendFor(scene, appearance);
        QCOMPARE(legend.front().first + ", " + legend.back().first, "under 2, not counted");

        MetricList measured = costMetrics();
        measured.push_back(operands);
        const auto lastColumn = [&](TableKind kind) {
            const Table table = makeTable(kind, scene.source, appearance.binding, measured).table;
            std::vector<std::string> cells{table.columns.back().title};
            for (std::size_t row = 0; row < table.rowCount; ++row)
                cells.push_back(table.shown(row, table.columns.size() - 1));
            return joined(cells, " ");
        };
        QCOMPARE(lastColumn(TableKind::Nodes), "Most operands 2 2 1");
        QCOMPARE(lastColumn(TableKind::Blocks), "Most operands 2");
        QCOMPARE(lastColumn(TableKind::DTypes), "Most operands 2");
    }

    void thePlotsFollowTheSizesAndLeadToThePeak() {
        Driver driver;
        driver.drop({widening()});
        driver.press("Ctrl+2");
        Session& session = driver.session();
        for (const char* name : {"past", "seq"}) driver.setSize(name, 5);
        driver.settle();
        auto& memory = driver.find<Plot>("memoryPlot");
        const std::size_t peak = memory.series().marked.value();
        QCOMPARE(memory.series().amounts[peak], 10 * 600 * 4 + 10 * 4);
        QTest::mouseClick(&memory, Qt::LeftButton, {}, memory.placeOf(peak).toPoint());
        QCOMPARE(session.selector().selection().node, driver.nodeOf("Mul"));
        auto& growth = driver.find<Plot>("growthPlot");
        QTest::mouseClick(&growth, Qt::LeftButton, {}, growth.placeOf(19).toPoint());
        QCOMPARE(session.sizes().binding().value(driver.symbol("past")), 20);
        const int beside = driver.canvas().height() + memory.height();
        driver.press("Ctrl+2");
        QVERIFY(!memory.isVisible() && driver.canvas().height() >= beside);
    }

    void aTableSortsFiltersSelectsAndSaves() {
        Driver driver;
        const std::filesystem::path path = widening();
        driver.drop({path});
        driver.press("Ctrl+3");
        auto& view = driver.find<QTableView>("table");
        view.horizontalHeader()->setSortIndicator(0, Qt::DescendingOrder);
        driver.settle();
        QCOMPARE(cellOf(driver, 0, 0), "y");
        QTest::keyClicks(&driver.find<QLineEdit>("filter"), "weight");
        driver.settle();
        QCOMPARE(view.model()->rowCount(), 1);
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(view.model()->index(0, 0)).center());
        QCOMPARE(driver.shown().nameOf(driver.selector().selection()), "w");
        auto& tables = driver.find<TablesPanel>("tables");
        tables.copyCsv();
        tables.saveCsv(qt(scratchPath("table.csv").string()));
        QCOMPARE(qt(contentsOf(scratchPath("table.csv"))), QGuiApplication::clipboard()->text());
        VERIFY_CONTAINS(QGuiApplication::clipboard()->text(), "static,2400");
        const std::string before = contentsOf(path);
        tables.saveCsv(qt(path.string()));
        QVERIFY(contentsOf(path) == before);
    }

    void aWeightShowsItsNumbers() {
        Driver driver;
        driver.drop({widening()});
        driver.session().reveal({.value = driver.shown().model().nodes[driver.nodeOf("Mul")].inputs[1]});
        driver.press("Ctrl+4");
        VERIFY_CONTAINS(page(driver, "statistics"), "299.5");
        auto& values = driver.find<ValuesPanel>("values");
        values.goTo(590, 590);
        driver.settle();
        QCOMPARE(cellOf(driver, 0, 0), "590");
        values.saveNpy(qt(scratchPath("w.npy").string()));
        driver.settle();
        QCOMPARE(contentsOf(scratchPath("w.npy")).size(), 128U + 2400U);
    }

    void aVocabularyCanBePagedAndFiltered() {
        Driver driver;
        driver.drop({sourcePath("tests/data/blocks.gguf")});
        VERIFY_CONTAINS(driver.find<Banner>("caveat").text(), "holds no graph");
        VERIFY_CONTAINS(page(driver, "inspector"), "6.562 bits each");
        driver.tab().drawer().open(driver.tab().drawer().page("Metadata"));
        QTest::keyClick(&driver.find<QComboBox>("list"), Qt::Key_Down);
        driver.settle();
        QCOMPARE(cellOf(driver, 39, 1), "<b>é");
    }
};

const bool kAnalysisAdded = addSuite<AnalysisTest>("analysis");

} // namespace shapescope::test

#include "analysis_test.moc"
