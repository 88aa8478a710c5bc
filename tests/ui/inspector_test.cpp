#include <QAbstractButton>
#include <QScrollBar>
#include <QTableView>
#include <QTextLayout>

#include "tests/support/menus.h"
#include "tests/support/suite.h"
#include "ui/panels/plot.h"
#include "ui/render/card_painter.h"

namespace shapescope::test {

/// The inspector, and the strip whose figures lead to it.
class InspectorTest : public QObject {
    Q_OBJECT

    static QTextBrowser& inspectorOf(const Driver& driver) { return driver.find<QTextBrowser>("inspector"); }
    static QString textOf(const Driver& driver) { return inspectorOf(driver).toPlainText(); }

    static void openSmall(Driver& driver, const std::filesystem::path& path) {
        driver.window.resize(1280, 720);
        driver.drop({path});
    }
    static void pick(const Driver& driver, const Selection& selection) {
        driver.session().reveal(selection);
        driver.settle();
    }
    static void clickText(const Driver& driver, const QString& text) {
        QTextBrowser& page = inspectorOf(driver);
        QTextCursor cursor = page.document()->find(text, 0, QTextDocument::FindCaseSensitively);
        if (cursor.isNull()) qFatal("the inspector does not say %s", qPrintable(text));
        cursor.setPosition(cursor.selectionStart());
        page.setTextCursor(cursor);
        QTest::mouseClick(page.viewport(), Qt::LeftButton, {}, page.cursorRect(cursor).center() + QPoint(3, 0));
        QApplication::processEvents();
        driver.settle();
    }

    /// Null unless the strip shows one with this text.
    static QAbstractButton* figure(const Driver& driver, const QString& text) {
        for (QAbstractButton* each : driver.tab().findChildren<QAbstractButton*>("figure")) {
            if (each->isVisible() && each->text().simplified().contains(text)) return each;
        }
        return nullptr;
    }
    static void clickFigure(const Driver& driver, const QString& text) {
        QAbstractButton* button = figure(driver, text);
        if (!button) qFatal("no figure says %s", qPrintable(text));
        QTest::mouseClick(button, Qt::LeftButton);
        driver.settle();
    }

    /// A point on the node's row for the value. With `axis`, on that size.
    static QPoint rowOf(const Driver& driver, NodeId node, ValueId value, std::optional<std::size_t> axis = {}) {
        const Scene& scene = driver.shown().scene();
        const QRect box = driver.rectOf(driver.boxOf(node)).toRect();
        for (int y = box.top(); y < box.bottom(); y += 3) {
            for (int x = box.left() + 6; x < box.right(); x += 3) {
                const Hit hit = scene.hitAt(toPoint(driver.canvas().toScene(QPoint(x, y))), 0);
                if (hit.value == value && axisAt(scene, driver.session().sizes().binding(), hit) == axis) return {x, y};
            }
        }
        qFatal("the node has no such row");
    }

    /// 16 × 3 × 3 × 3 = 432 multiply-adds for each pixel of its result, which has half the height and width.
    static std::filesystem::path convolution(const std::string& name = "/stem/conv/Conv", const Bytes& more = {}) {
        const Bytes attributes = attribute("dilations", Ints{1, 1}) + attribute("group", Int{1}) +
                                 attribute("kernel_shape", Ints{3, 3}) + attribute("pads", Ints{1, 1, 1, 1}) +
                                 attribute("strides", Ints{2, 2});
        return save(model(input("images", "batch,3,height,width") + weight(name + ".weight", {16, 3, 3, 3}) +
                          weight(name + ".bias", {16}) +
                          node("Conv", {"images", name + ".weight", name + ".bias"}, {name + "_output_0"},
                               named(name) + attributes + more) +
                          node("Relu", {name + "_output_0"}, {"y"}) + output("y")));
    }
    static Bytes tracedTo(const std::string& file) {
        const std::string trace = "File \"" + file + "\", line 7, in forward\n    return self.stem(images)\n" +
                                  "File \"/lib/site-packages/torch/nn/modules/conv.py\", line 548, in forward\n" +
                                  "    return self._conv_forward(input)";
        return entry(9, "pkg.torch.onnx.stack_trace", trace);
    }
    static void setSizes(const Driver& driver, Int batch, Int side) {
        driver.session().sizes().chosen()->update({{"batch", batch}, {"height", side}, {"width", side}});
        driver.settle();
    }

private Q_SLOTS:
    void aConvolutionShowsWithoutScrolling() {
        Driver driver;
        openSmall(driver, convolution("/model.22/cv2.0/cv2.0.1/conv/Conv", tracedTo("net.py")));
        pick(driver, {driver.nodeOf("Conv")});
        const QString text = textOf(driver);
        QVERIFY(text.startsWith("Conv"));
        qsizetype position = 0;
        for (const char* part : {"strides\n[2, 2]", "f32 [16, 3, 3, 3]", "OUTPUT", "net.py:7", "COST", "Metadata"}) {
            position = text.indexOf(part, position);
            QVERIFY2(position >= 0, part);
        }
        const QTextBrowser& page = inspectorOf(driver);
        QCOMPARE(page.verticalScrollBar()->value(), 0);
        QVERIFY(page.cursorRect(page.document()->find("self.stem(images)")).bottom() < page.viewport()->height());
    }

    void aStackTraceIsFolded() {
        Driver driver;
        driver.drop({convolution("conv", tracedTo("net.py"))});
        pick(driver, {driver.nodeOf("Conv")});
        QVERIFY(!textOf(driver).contains("_conv_forward"));
        clickText(driver, "Metadata");
        VERIFY_CONTAINS(textOf(driver), "_conv_forward");
        clickText(driver, "Metadata");
        QVERIFY(!textOf(driver).contains("_conv_forward"));
    }

    void theLineOfSourceOpensInTheEditor() {
        const std::filesystem::path source = save("pass\n", "net.py");
        const std::filesystem::path editor =
            save("#!/bin/sh\necho \"$@\" > \"$0.part\"\nmv \"$0.part\" \"$0.log\"\n", "editor");
        std::filesystem::permissions(editor, std::filesystem::perms::owner_all);
        qputenv("SHAPESCOPE_EDITOR", QByteArray::fromStdString(editor.string() + " +{line} {file}"));
        const auto restore = qScopeGuard([] { qunsetenv("SHAPESCOPE_EDITOR"); });
        Driver driver;
        driver.drop({convolution("conv", tracedTo("net.py"))});
        pick(driver, {driver.nodeOf("Conv")});
        clickText(driver, "net.py:7");
        QTRY_VERIFY(std::filesystem::exists(scratchPath("editor.log")));
        QCOMPARE(contentsOf(scratchPath("editor.log")), "+7 " + std::filesystem::canonical(source).string() + "\n");
    }

    void onlyAPythonFileThatIsThereIsALink() {
        save("text", "notes.txt");
        for (const char* file : {"absent.py", "notes.txt"}) {
            Driver driver;
            driver.drop({convolution("conv", tracedTo(file))});
            pick(driver, {driver.nodeOf("Conv")});
            VERIFY_CONTAINS(textOf(driver), QString(file) + ":7");
            QVERIFY(!inspectorOf(driver).toHtml().contains("href=\"source:"));
        }
    }

    void aLongNameIsShortenedAndNeverWrapped() {
        const std::string name = "/backbone/body/feature_pyramid/inner_blocks.3/depthwise_separable/pointwise/Conv";
        Driver driver;
        openSmall(driver, convolution(name));
        const NodeId conv = driver.nodeOf("Conv");
        const Node& details = driver.shown().model().nodes[conv];
        for (const Selection selection :
             {Selection{conv}, {.value = details.inputs[1]}, {.value = details.outputs[0]}}) {
            pick(driver, selection);
            const QTextBrowser& page = inspectorOf(driver);
            QVERIFY(page.document()->size().width() <= page.viewport()->width());
            int names = 0;
            for (QTextBlock block = page.document()->begin(); block.isValid(); block = block.next()) {
                if (!block.text().contains("…")) continue;
                names += 1;
                QCOMPARE(block.layout()->lineCount(), 1 + block.text().count(QChar::LineSeparator));
            }
            QVERIFY(names > 0);
        }
    }

    void everyInputCanBeReached() {
        constexpr int kInputs = 230;
        Bytes graph;
        Names names;
        for (int i = 0; i < kInputs; ++i) graph += input(names.emplace_back("x" + std::to_string(i)), "1");
        Driver driver;
        driver.drop({save(model(graph + node("Concat", names, {"y"}, attribute("axis", Int{0})) + output("y")))});
        for (const Selection selection : {Selection(), {driver.nodeOf("Concat")}}) {
            pick(driver, selection);
            QVERIFY(!textOf(driver).contains("x199"));
            clickText(driver, " more");
            VERIFY_CONTAINS(textOf(driver), "x199");
            clickText(driver, "Next");
            clickText(driver, "x229");
            QCOMPARE(driver.shown().nameOf(driver.selector().selection()), "x229");
        }
    }

    void aBlockSaysWhatItIsAndCountsItsNodesOnce() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/decoder.onnx")});
        const ShownModel& shown = driver.shown();
        const BlockId block = shown.outline().find("layers.0");
        pick(driver, {.block = block});
        QVERIFY(
            textOf(driver).startsWith(qt(summaryOf(shown.model(), shown.inference(), shown.outline(), block).title)));
        VERIFY_CONTAINS(textOf(driver), QString("layers.0 · %1 nodes").arg(shown.outline().blocks[block].nodeCount));
        QCOMPARE(textOf(driver).count("nodes"), 1);
        VERIFY_CONTAINS(textOf(driver), "HOLDS");
    }

    void costIsANumberWithItsGrowthAndTheFormulaIsAClickAway() {
        Driver driver;
        driver.drop({convolution()});
        setSizes(driver, 1, 200);
        pick(driver, {driver.nodeOf("Conv")});
        VERIFY_CONTAINS(textOf(driver), "multiply-adds\n4.3 MMAC · 100%");
        VERIFY_CONTAINS(textOf(driver), "grows with\nbatch × height × width");
        QVERIFY(!textOf(driver).contains("432*"));
        clickText(driver, "Exact formula");
        VERIFY_CONTAINS(textOf(driver), "432*batch*⌈height/2⌉*⌈width/2⌉");
    }

    void formulasArriveFromAJobForTheLastSelection() {
        Driver driver;
        driver.drop({save(model(input("a", "past,1") + input("b", "seq,1") + weight("w", {600}) +
                                node("Concat", {"a", "b"}, {"c"}, attribute("axis", Int{0})) +
                                node("Mul", {"c", "w"}, {"y"}) + output("y")))});
        clickText(driver, "Exact formula");
        driver.selector().select({driver.nodeOf("Mul")});
        driver.selector().select({driver.nodeOf("Concat")});
        QVERIFY(driver.window.isBusy());
        QVERIFY(!textOf(driver).contains("result bytes"));
        driver.settle();
        VERIFY_CONTAINS(textOf(driver), "result bytes\n4*past + 4*seq");
    }

    void aLargeGraphHasItsFormulasToo() {
        constexpr int kNodes = 20'200;
        Bytes graph = input("v0", "n,4") + output("v" + std::to_string(kNodes));
        for (int i = 0; i < kNodes; ++i) {
            const std::string name = "/layers." + std::to_string(i / 100) + "/Relu_" + std::to_string(i);
            graph += node("Relu", {"v" + std::to_string(i)}, {"v" + std::to_string(i + 1)}, named(name));
        }
        Driver driver;
        driver.drop({save(model(graph), "long.onnx")});
        clickText(driver, "Exact formula");
        VERIFY_CONTAINS(textOf(driver), "result bytes\n323200*n");
        driver.selector().select({.block = driver.shown().outline().find("layers.7")});
        driver.settle();
        VERIFY_CONTAINS(textOf(driver), "result bytes\n1600*n");
    }

    void aSliderStepNeitherWaitsForThePageNorSumsAFormulaAgain() {
        Driver driver;
        driver.drop({convolution()});
        clickText(driver, "Exact formula");
        QStringList pages;
        connect(&inspectorOf(driver), &QTextEdit::textChanged, &driver.window, [&] { pages += textOf(driver); });
        driver.setSize("batch", 7);
        QVERIFY(pages.empty());
        QTRY_VERIFY(textOf(driver).contains("f32 [7, 3,"));
        // A formula that was asked for again would be missing until its job is done.
        pages.removeAll(QString());
        QVERIFY(!pages.empty());
        QCOMPARE(pages.filter("432*batch"), pages);
    }

    void theAxesSayWhichSizesWork() {
        Driver driver;
        driver.drop(
            {save(model(input("x", "n") + ints("to", {-1, 32}) + node("Reshape", {"x", "to"}, {"y"}) + output("y")))});
        clickFigure(driver, "1 dynamic axis");
        VERIFY_CONTAINS(textOf(driver), "allowed\na multiple of 32");
    }

    void aQuantisedWeightsRowSelectsWhatIsStored() {
        Driver driver;
        driver.drop({sourcePath("tests/data/cnn_qdq.onnx")});
        const Model& model = driver.shown().model();
        const NodeId conv = driver.nodeOf("Conv");
        const ValueId stored = model.nodes[model.values[model.nodes[conv].inputs[1]].producer].inputs[0];
        for (const std::optional<std::size_t> axis : {std::optional<std::size_t>(), {0}}) {
            pick(driver, {conv});
            VERIFY_CONTAINS(textOf(driver), "weights\n");
            QVERIFY(!textOf(driver).contains("f32"));
            driver.click(rowOf(driver, conv, stored, axis));
            QCOMPARE(driver.selector().selection().value, stored);
            QVERIFY(!driver.selector().highlight());
        }
        VERIFY_CONTAINS(textOf(driver), "quantised\n");
        VERIFY_CONTAINS(textOf(driver), "range\n");
        VERIFY_CONTAINS(textOf(driver), "\nConv\n");
        clickText(driver, "Histogram");
        VERIFY_CONTAINS(driver.find<QTextBrowser>("statistics").toPlainText(), "i8 [");
        QVERIFY(driver.find<QTableView>("table").model()->rowCount() > 0);
    }

    void whyKeepsTheAskedNodeLit() {
        Driver driver;
        driver.drop({convolution()});
        const NodeId relu = driver.nodeOf("Relu");
        pick(driver, {relu});
        const ValueId taken = driver.shown().model().nodes[relu].inputs[0];
        QTextBrowser& page = inspectorOf(driver);
        QTest::mouseClick(page.viewport(), Qt::LeftButton, {}, linkIn(page, "axis:"));
        QTRY_VERIFY(driver.selector().why());
        QCOMPARE(driver.selector().selection().value, taken);
        QVERIFY(driver.appearance().highlight->has(driver.boxOf(relu)));
        driver.selector().explain(taken, 2);
        QVERIFY(driver.appearance().highlight->has(driver.boxOf(relu)));
    }

    void theStripFollowsTheSizes() {
        Driver driver;
        driver.drop({convolution()});
        QVERIFY(figure(driver, "448 parameters"));
        QVERIFY(figure(driver, "MAC at example sizes"));
        QVERIFY(figure(driver, "3 dynamic axes"));
        QVERIFY(figure(driver, "float32"));
        setSizes(driver, 10, 200);
        QVERIFY(figure(driver, "43.2 MMAC at these sizes"));
    }

    void eachFigureLeadsToItsExplanation() {
        Driver driver;
        driver.drop({convolution("conv")});
        for (const auto& [text, explanation] : {std::pair{"parameters", "conv.weight"},
                                                {"MAC", "BY OPERATOR"},
                                                {"float32", "FLOAT32 · 1 CONVOLUTION"},
                                                {"dynamic", "axis of\nimages"}}) {
            clickFigure(driver, text);
            VERIFY_CONTAINS(textOf(driver), explanation);
        }
        clickFigure(driver, "peak");
        QVERIFY(!driver.find<Plot>("memoryPlot").series().amounts.empty());
        clickText(driver, "Back to the model");
        VERIFY_CONTAINS(textOf(driver), "OUTPUT\ny");
    }

    void aPeakThatDataDecidesLeadsToItsBound() {
        Driver driver;
        driver.drop({save(model(input("x", "10") + node("NonZero", {"x"}, {"y"}) + output("y")))});
        clickFigure(driver, "≤ 120 bytes");
        const Plot::Series& series = driver.find<Plot>("memoryPlot").series();
        VERIFY_CONTAINS(series.title, "at the upper bounds");
        QCOMPARE(series.amounts.at(0), 10 * 4 + 10 * 8);
    }

    void aFigureShowsAHiddenInspectorAndBackLeavesIt() {
        Driver driver;
        driver.drop({convolution()});
        pick(driver, {driver.nodeOf("Relu")});
        driver.press("Shift+F9");
        clickFigure(driver, "parameters");
        QVERIFY(textOf(driver).startsWith("Parameters"));
        driver.press("Alt+Left");
        QVERIFY(textOf(driver).startsWith("Relu"));
    }

    void theWorstFindingLeadsToTheList() {
        Driver driver;
        driver.drop({sourcePath("resources/examples/frozen_batch")});
        clickFigure(driver, "batch is frozen");
        VERIFY_CONTAINS(driver.find<QTextBrowser>("findings").toPlainText(), "frozen-dim");
    }

    void theStripNamesTheDTypeThatIsComputed() {
        for (const auto& [file, name] : {std::pair{"cnn_qdq.onnx", "int8"},
                                         {"vision_int8.tflite", "int8"},
                                         {"float16_weights.tflite", "float16 weights"}}) {
            Driver driver;
            driver.drop({sourcePath(std::string("tests/data/") + file)});
            QVERIFY2(figure(driver, name), file);
        }
    }

    void aFileOfWeightsHasNoCostInTheStrip() {
        Driver driver;
        driver.drop({sourcePath("tests/data/with_optimiser.pt")});
        QVERIFY(figure(driver, "110 parameters"));
        QVERIFY(!figure(driver, "MAC") && !figure(driver, "peak") && !figure(driver, "dynamic"));
    }

    void theFirstSceneDoesNotWaitForTheTotals() {
        Driver driver;
        driver.startDrop({convolution()});
        bool hadCost = true;
        const auto note = [&] { hadCost = figure(driver, "MAC") != nullptr; };
        connect(&driver.shown(), &ShownModel::sceneChanged, &driver.window, note, Qt::SingleShotConnection);
        driver.settle();
        QVERIFY(!hadCost);
        QVERIFY(figure(driver, "MAC"));
    }
};

const bool kInspectorAdded = addSuite<InspectorTest>("inspector");

} // namespace shapescope::test

#include "inspector_test.moc"
