#include <QCryptographicHash>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSettings>

#include "core/layout/opening.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// tests/stored/settings.v1.conf was written by a released window, and stands for what users have stored. Its screen
/// was 960 pixels wide: Qt restores no geometry from one that differs much from the offscreen platform's.
class StoredSettingsTest : public QObject {
    Q_OBJECT

    static std::filesystem::path example(const QString& name) {
        return sourcePath("resources/examples/" + name.toStdString());
    }
    static QString keyFor(const QString& path) {
        return "views/" + QCryptographicHash::hash(path.toUtf8(), QCryptographicHash::Sha1).toHex();
    }
    static QString keyForExample(const QString& name) { return keyFor(qt(example(name).string())); }

    /// A copy in which the views belong to the examples where they are here.
    static std::unique_ptr<QSettings> released() {
        const std::filesystem::path copy =
            save(contentsOf(sourcePath("tests/stored/settings.v1.conf")), QTest::currentTestFunction());
        auto settings = std::make_unique<QSettings>(qt(copy.string()), QSettings::IniFormat);
        for (const QString name : {"decoder.onnx", "control_flow.onnx"})
            settings->setValue(keyForExample(name), settings->value(keyFor("/tmp/models/" + name)));
        return settings;
    }

private Q_SLOTS:
    void everyOptionIsRead() {
        const auto settings = released();
        const Preferences preferences(settings.get());
        ViewOptions expected;
        expected.folding.shapeArithmetic = false;
        expected.folding.quantisation = false;
        expected.folding.farUses = false;
        expected.folding.blocks = false;
        expected.display.direction = Direction::Right;
        expected.display.shapes = ShapeMode::Sizes;
        expected.display.attributes = false;
        expected.display.weights = false;
        expected.display.names = true;
        expected.colorMode = ColorMode::DType;
        expected.dark = true;
        QVERIFY(preferences.options() == expected);
        QCOMPARE(preferences.recentFiles(), (QStringList{"/tmp/models/control_flow.onnx", "/tmp/models/decoder.onnx"}));
    }

    void theWindowAndItsPanelsKeepTheirSizes() {
        const auto settings = released();
        {
            // Qt cuts a stored size down to the screen, so a plain window tells what to expect.
            QMainWindow plain;
            QVERIFY(plain.restoreGeometry(settings->value("window/geometry").toByteArray()));
            Preferences preferences(settings.get());
            QCOMPARE(MainWindow(preferences).geometry(), plain.geometry());
        }
        Driver driver(settings.get());
        driver.drop({example("decoder.onnx")});
        QCOMPARE(driver.tab().sizes().front(), 296);
        QCOMPARE(driver.tab().sizes().back(), 364);
    }

    void aViewKeepsItsSizesWhatIfsNamesAndBlocks() {
        const auto settings = released();
        settings->remove("view/blocks"); // it was switched off after this view was stored
        Driver driver(settings.get());
        driver.drop({example("decoder.onnx")});
        const ValueId ids = driver.shown().model().mainGraph().inputs[0];
        const TypeWriter writer(driver.shown().names());
        QCOMPARE(plainText(writer.type(driver.shown().inference().types[ids])), "i64 [rows, tokens]");
        QVERIFY(driver.session().sizes().binding().sizesOf(ids) == (std::vector<MaybeInt>{2, 12}));
        QCOMPARE(driver.session().sizes().binding().value(driver.symbol("total")), 0);
        QVERIFY(driver.shown().inference().assumptions.mayBeZero.contains("total"));
        const std::set<std::string> open = openPaths(driver.shown().outline(), driver.shown().view()->open);
        for (const std::string layer : {"model/model/layers.0", "model/model/layers.1"}) {
            for (const char* part : {"", "/input_layernorm", "/mlp", "/self_attn"})
                QVERIFY(open.contains(layer + part));
        }
        QVERIFY(open.contains("from attention_mask"));
        QCOMPARE(driver.canvas().camera().zoom, 0.64);
        QVERIFY(driver.showsABox());
    }

    void aViewKeepsItsGraph() {
        const auto settings = released();
        Driver driver(settings.get());
        driver.drop({example("control_flow.onnx")});
        QCOMPARE(driver.shown().model().graphs[driver.shown().graph()].name, "sub_graph2");
        QCOMPARE(driver.session().sizes().binding().value(driver.symbol("batch")), 0);
        QVERIFY(driver.showsABox());
    }

    void aStoredCameraNeverShowsAnEmptyCanvas() {
        const auto settings = released();
        settings->remove("view");
        const QString key = keyForExample("decoder.onnx");
        QJsonObject view = QJsonDocument::fromJson(settings->value(key).toString().toUtf8()).object();
        for (const auto& [x, y, zoom] :
             {std::array{-900.0, -900.0, 1.0}, {1e9, 1e9, 4.0}, {0.0, 3000.0, 2.0}, {5000.0, 40.0, 0.7}}) {
            view["x"] = x;
            view["y"] = y;
            view["zoom"] = zoom;
            settings->setValue(key, QString::fromUtf8(QJsonDocument(view).toJson()));
            Driver driver(settings.get());
            driver.drop({example("decoder.onnx")});
            QCOMPARE(driver.canvas().camera().zoom, zoom);
            QVERIFY(driver.showsABox());
        }
    }
};

const bool kStoredSettingsTestAdded = addSuite<StoredSettingsTest>("stored_settings");

} // namespace shapescope::test

#include "stored_settings_test.moc"
