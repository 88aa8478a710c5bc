#include "core/io/archive.h"
#include "core/weights/element_reader.h"
#include "tests/support/archives.h"
#include "tests/support/outputs.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class KerasTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aSharedModelHasOtherSizesAtEachCall() {
        for (const char* name : {"nested.keras", "nested.h5"}) {
            const Opened opened(dataPath(name), {{}, {"left=1x30x21x3", "right=1x27x39x3", "extra=1x5"}});
            QCOMPARE(sizesOfOutputs(opened), "[1, 1][1, 35, 54]");
            QCOMPARE(opened.document->cost().parameters(), 373);
        }
    }

    void functionsOfTensorFlowComputeShapes() {
        QCOMPARE(sizesOfOutputs(Opened(dataPath("functions.h5"), {{}, {"image=2x31x21x3"}})),
                 "[2, 5, 2][2, 1, 15, 10]");
    }

    void anH5TellsOperationsFromLayers() {
        const Opened opened(dataPath("operations.h5"));
        QCOMPARE(*firstNode(opened, "Multiply").domain, "ops");
        QCOMPARE(opened.type("head"), "f32 [x_dim0, 2]");
    }

    void weightsAreReadInPlace() {
        const Opened opened(dataPath("operations.h5"));
        ElementReader kernel(opened.model().values[firstNode(opened, "Dense").inputs.at(1)].constant);
        QCOMPARE(kernel.numbers(0, kernel.count()), std::vector<double>(24, 1.0));
    }

    void weightsAloneAreATree() {
        const Opened opened(dataPath("alone.weights.h5"));
        QVERIFY(opened.model().holdsOnlyWeights());
        QCOMPARE(opened.document->cost().parameters(), 44);
    }

    /// It has a link to the file beside it, a link to itself, and a dataset whose bytes are in that other file.
    void aFileNeverReachesOutsideItself() {
        const Opened opened(dataPath("links.h5"));
        QCOMPARE(opened.model().values.size(), 2U);
        QVERIFY(!opened.model().values[opened.value("elsewhere")].constant->place);
    }

    void aCustomLayerIsUnknown() {
        const Archive archive(dataPath("nested.keras"));
        QByteArray layers = QByteArray::fromStdString(archive.read("config.json"));
        layers.replace(R"("keras.layers", "class_name": "Dot")", R"("mine", "class_name": "Dot")");
        const Opened opened(
            save(zipOf({{"config.json", layers.toStdString()}, {"metadata.json", archive.read("metadata.json")}}),
                 "m.keras"));
        VERIFY_CONTAINS(opened.notices().c_str(), "Unknown operator: custom.Dot");
        QVERIFY(!opened.inference().types[opened.value("dot")].shape);
    }

    void graphJsonKeepsIt() {
        for (const char* name : {"nested.keras", "functions.h5", "operations.h5"}) {
            const Opened opened(dataPath(name));
            QCOMPARE(jsonAfterReopening(opened), opened.json());
        }
    }
};

const bool kKerasTestAdded = addSuite<KerasTest>("keras");

} // namespace shapescope::test

#include "keras_test.moc"
