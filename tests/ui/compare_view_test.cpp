#include <fmt/format.h>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QTabWidget>
#include <QTableView>
#include <QToolButton>

#include "tests/support/menus.h"
#include "tests/support/suite.h"
#include "ui/window/compare_tab.h"

namespace shapescope::test {

/// Finding one's way through two models, or two files of weights.
class CompareViewTest : public QObject {
    Q_OBJECT

    struct Tensor {
        std::string name;
        std::vector<float> elements;
        std::string dtype = "F32"; ///< or another of four bytes
    };

    static std::filesystem::path safetensors(const std::string& name, const std::vector<Tensor>& tensors) {
        std::string header;
        Bytes data;
        for (const Tensor& tensor : tensors) {
            const std::size_t start = data.size();
            data.append(reinterpret_cast<const char*>(tensor.elements.data()), tensor.elements.size() * sizeof(float));
            header += header.empty() ? "{" : ",";
            header += fmt::format(R"("{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", tensor.name,
                                  tensor.dtype, tensor.elements.size(), start, data.size());
        }
        header += "}";
        const std::uint64_t length = header.size();
        return save(Bytes(reinterpret_cast<const char*>(&length), sizeof(length)) + header + data, name);
    }

    /// Each node is named after its operator and its position.
    static std::filesystem::path chainOf(const std::string& name, const Names& ops, Int width) {
        Bytes graph = input("v0", "n,4") + weight("w", {4, width}) + weight("back", {width, 4});
        for (std::size_t i = 0; i < ops.size(); ++i) {
            const std::string number = std::to_string(i);
            graph += node(ops[i], {"v" + number}, {"v" + std::to_string(i + 1)}, named(ops[i] + "_" + number));
        }
        graph += node("MatMul", {"v" + std::to_string(ops.size()), "w"}, {"wide"}, named("up"));
        graph += node("MatMul", {"wide", "back"}, {"y"}, named("down"));
        return save(model(graph + output("y")), name);
    }

    /// In the order of the graph: a view is added, two activations change alike, and two layers get wider.
    static CompareTab& dropEdited(Driver& driver) {
        driver.drop({chainOf("before.onnx", {"Exp", "Log", "Relu", "Sin", "Cos", "Relu", "Abs", "Neg"}, 8),
                     chainOf("after.onnx", {"Exp", "Identity", "Log", "Elu", "Sin", "Cos", "Elu", "Abs", "Neg"}, 16)});
        return driver.tab<CompareTab>();
    }

    static CompareTab& dropWeights(Driver& driver) {
        driver.drop({safetensors("a.safetensors", {{"same", {1, 2}},
                                                   {"tuned", {1, 2, 3}},
                                                   {"broken", {1}},
                                                   {"grown", {1}},
                                                   {"old", {1}},
                                                   {"retyped", {0}}}),
                     safetensors("b.safetensors", {{"same", {1, 2}},
                                                   {"tuned", {1, 2.5, 3}},
                                                   {"broken", {NAN}},
                                                   {"grown", {1, 2}},
                                                   {"new", {1, 2, 3, 4}},
                                                   {"retyped", {0}, "I32"}})});
        return driver.tab<CompareTab>();
    }

    static QString selectedOn(CompareTab& tab, std::size_t side) {
        return qt(tab.session(side).shown().nameOf(tab.session(side).selector().selection()));
    }
    static QString selectedPair(CompareTab& tab) { return selectedOn(tab, 0) + " " + selectedOn(tab, 1); }
    static QTextBrowser& inspectorOn(CompareTab& tab, std::size_t side) {
        return *tab.widget(static_cast<int>(side) + 1)->findChild<QTextBrowser*>("inspector");
    }
    static QRectF onCanvas(CompareTab& tab, std::size_t side, const Rect& rect) {
        return {tab.canvas(side).toView(qt(rect).topLeft()), tab.canvas(side).toView(qt(rect).bottomRight())};
    }
    static QRectF markedBox(CompareTab& tab, std::size_t side) {
        Session& session = tab.session(side);
        return onCanvas(tab, side, session.shown().scene().rectOf(session.selector().marked().member).value());
    }
    static QString summary(const Driver& driver) { return driver.find<QTextBrowser>("comparison").toPlainText(); }
    static QString columnOf(const QTableView& view, int column) {
        QStringList cells;
        for (int row = 0; row < view.model()->rowCount(); ++row)
            cells += view.model()->index(row, column).data().toString();
        return cells.join(", ");
    }

private Q_SLOTS:
    void bothSidesStartFittedAndLevel() {
        Driver driver;
        driver.drop({chainOf("short.onnx", {"Exp"}, 8), chainOf("longer.onnx", {"Exp", "Log", "Sin"}, 8)});
        auto& tab = driver.tab<CompareTab>();
        for (const QSize size : {QSize(1400, 900), QSize(1280, 720)}) {
            driver.window.resize(size);
            QTRY_COMPARE(driver.window.size(), size);
            driver.settle();
            Both<QRectF> graphs;
            for (const std::size_t side : {0U, 1U}) {
                graphs.at(side) = onCanvas(tab, side, tab.session(side).shown().scene().bounds());
                const QRectF view = tab.canvas(side).viewport();
                QVERIFY(view.contains(graphs.at(side)));
                QVERIFY(std::abs(view.center().x() - graphs.at(side).center().x()) < 1);
            }
            QCOMPARE(tab.canvas(0).camera().zoom, tab.canvas(1).camera().zoom);
            QVERIFY(std::abs(graphs[0].top() - graphs[1].top()) < 1);
        }
    }

    void theMostTellingChangeComesFirst() {
        Driver driver;
        dropEdited(driver);
        const QString text = summary(driver);
        qsizetype from = 0;
        for (const char* part : {"MatMul", "2 × Relu became Elu", "Identity was added", "parameters"}) {
            from = text.indexOf(qt(part), from);
            QVERIFY2(from >= 0, qPrintable(part + (" is out of order in " + text)));
        }
    }

    void f7StepsByGroupOnBothCanvasesAndInBothInspectors() {
        Driver driver;
        CompareTab& tab = dropEdited(driver);
        for (const char* pair : {"up up", "down down", "Relu_2 Elu_3", "Exp_0 Identity_1", "up up"}) {
            driver.press("F7");
            QCOMPARE(selectedPair(tab), pair);
            for (const std::size_t side : {0U, 1U}) {
                QVERIFY(inspectorOn(tab, side).isVisible());
                VERIFY_CONTAINS(inspectorOn(tab, side).toPlainText().left(60), selectedOn(tab, side));
                QVERIFY(QRectF(tab.canvas(side).viewport()).contains(markedBox(tab, side)));
            }
            QVERIFY(std::abs(markedBox(tab, 0).top() - markedBox(tab, 1).top()) < 1);
        }
        driver.press("Shift+F7");
        driver.press("Shift+F7");
        QTest::mouseClick(driver.find<QWidget>("places").findChildren<QToolButton*>().back(), Qt::LeftButton);
        driver.settle();
        QCOMPARE(selectedPair(tab), "Relu_5 Elu_6");
        VERIFY_CONTAINS(driver.find<QWidget>("changes").findChild<QLabel*>("muted")->text(),
                        "Change 3 of 4, place 2 of 2");
    }

    void backAndForwardMoveBothSides() {
        Driver driver;
        CompareTab& tab = dropEdited(driver);
        QVERIFY(!tab.canRun(Command::Back));
        const Camera start = tab.canvas(1).camera();
        for (int step = 0; step < 3; ++step) driver.press("F7");
        driver.press("Alt+Left");
        QCOMPARE(selectedPair(tab), "down down");
        driver.press("Alt+Right");
        QCOMPARE(selectedPair(tab), "Relu_2 Elu_3");
        for (int step = 0; step < 3; ++step) driver.press("Alt+Left");
        QCOMPARE(selectedPair(tab), " ");
        QCOMPARE(tab.canvas(1).camera().centre, start.centre);
        QVERIFY(!tab.canRun(Command::Back));
    }

    void aLinkInEitherInspectorLeadsBothSides() {
        Driver driver;
        CompareTab& tab = dropEdited(driver);
        driver.press("F7");
        QTextBrowser& inspector = inspectorOn(tab, 0);
        QTest::mouseClick(inspector.viewport(), Qt::LeftButton, {}, linkIn(inspector, "value:"));
        QApplication::processEvents();
        driver.settle();
        QCOMPARE(selectedPair(tab), "v8 v9");
    }

    void eachCanvasHasItsOwnModelsMenu() {
        Driver driver;
        CompareTab& tab = dropEdited(driver);
        driver.press("F7");
        const auto shapeOn = [&](std::size_t side) {
            const QPoint title = markedBox(tab, side).topLeft().toPoint() + QPoint(20, 8);
            return copied(driver, rightClick(driver, tab.canvas(side), title), "Copy symbolic shape");
        };
        QCOMPARE(shapeOn(0), "[n, 8]");
        QCOMPARE(shapeOn(1), "[n, 16]");
    }

    void oneSizeMovesBothModels() {
        Driver driver;
        CompareTab& tab = dropEdited(driver);
        auto& sidebar = driver.find<QTabWidget>("navigator");
        sidebar.setCurrentIndex(1);
        auto& field = driver.find<QLineEdit>("size:n");
        field.selectAll();
        QTest::keyClicks(&field, "3");
        driver.settle();
        for (const std::size_t side : {0U, 1U}) QCOMPARE(tab.session(side).sizes().allValues().at("n"), 3);
        sidebar.setCurrentIndex(0);
        VERIFY_CONTAINS(summary(driver), "192 MAC → 384 MAC");
    }

    void aSearchGoesThroughBothModels() {
        Driver driver;
        CompareTab& tab = dropEdited(driver);
        driver.press("Ctrl+F");
        driver.type("op:Relu or op:Identity");
        for (const char* pair : {"Relu_2 Elu_3", "Relu_5 Elu_6", " Identity_1", "Relu_2 Elu_3"}) {
            driver.press("Return");
            QCOMPARE(selectedPair(tab), pair);
        }
        driver.press("Esc");
        VERIFY_CONTAINS(summary(driver), "Relu became Elu");
    }

    void twoFilesOfWeightsGiveATableOfDifferences() {
        Driver driver;
        CompareTab& tab = dropWeights(driver);
        QVERIFY(!tab.canvas(0).isVisible() && !tab.canvas(1).isVisible());
        const auto& table = driver.find<QTableView>("table");
        QCOMPARE(tab.status(), "4 of 7 tensors differ.");
        QCOMPARE(columnOf(table, 0), "grown, old, new, retyped, tuned, same, broken");
        QTest::mouseClick(&driver.find<QCheckBox>("byValue"), Qt::LeftButton, {}, {8, 8});
        driver.settle();
        QCOMPARE(tab.status(), "6 of 7 tensors differ.");
        QCOMPARE(columnOf(table, 0), "broken, grown, old, new, retyped, tuned, same");
        QCOMPARE(columnOf(table, 1), "not finite, shape, removed, added, dtype, values, none");
        VERIFY_CONTAINS(columnOf(table, 6), "1 of 3, by up to 0.5");
    }

    void theTableOfDifferencesIsSteppedAndSearched() {
        Driver driver;
        dropWeights(driver);
        const auto& table = driver.find<QTableView>("table");
        for (const char* name : {"grown", "old", "new", "retyped", "grown"}) {
            driver.press("F7");
            QCOMPARE(table.currentIndex().data().toString(), name);
        }
        driver.press("Ctrl+F");
        driver.type("ed");
        QCOMPARE(columnOf(table, 0), "old, new, retyped, tuned");
    }
};

const bool kCompareViewAdded = addSuite<CompareViewTest>("compare_view");

} // namespace shapescope::test

#include "compare_view_test.moc"
