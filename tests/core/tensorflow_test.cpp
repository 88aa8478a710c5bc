#include "core/weights/element_reader.h"
#include "tests/support/outputs.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class TensorflowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void outputsHaveTheSizesThatASessionGave() {
        QCOMPARE(sizesOfOutputs(Opened(dataPath("cnn_frozen.pb"), {{}, {"image:0=2x45x71x3"}})), "[2, 5][2, 64, 4]");
        QCOMPARE(sizesOfOutputs(Opened(dataPath("switch_merge.pbtxt"), {{}, {"x:0=1x12x4"}})), "[12, 1, 3]");
    }

    void aSavedModelOpensOnTheFunctionThatWorks() {
        const Opened opened(dataPath("decoder_saved"));
        QCOMPARE(opened.model().graphs[opened.document->workingGraph()].name, "__inference_decode_1447");
        QCOMPARE(opened.type("StatefulPartitionedCall:1"), "f32 [2, past_dim1, 4, past_dim3 + tokens_dim1, 4]");
        QCOMPARE(opened.document->cost().parameters(), 2272);
        QCOMPARE(Opened(dataPath("decoder_saved/variables/variables.index")).json(), opened.json());
    }

    void variablesAreReadFromTheCheckpoint() {
        const Opened opened(dataPath("decoder_saved"));
        Int elements = 0;
        for (const Value& value : opened.model().values) {
            if (!value.constant || !value.producer || opened.model().nodes[value.producer].op != "VarHandleOp")
                continue;
            ElementReader reader(value.constant);
            elements += std::ssize(reader.numbers(0, reader.count()));
        }
        QCOMPARE(elements, 2272);
    }

    void withoutItsVariablesItStillHasShapes() {
        const Opened opened(save(contentsOf(dataPath("decoder_saved/saved_model.pb")), "bare/saved_model.pb"));
        QCOMPARE(opened.type("StatefulPartitionedCall:0"), "f32 [past_dim1, 30]");
        VERIFY_CONTAINS(opened.notices().c_str(), "variables");
    }

    void textIsReadHoweverItIsSaved() {
        QByteArray text = QByteArray::fromStdString(contentsOf(dataPath("switch_merge.pbtxt")));
        const std::string saved = "\xef\xbb\xbf# exported\r\n" + text.replace("\n", "\r\n").toStdString();
        QCOMPARE(Opened(save(saved, "windows.pbtxt")).json(), Opened(dataPath("switch_merge.pbtxt")).json());
    }

    void graphJsonKeepsIt() {
        for (const char* name : {"cnn_frozen.pb", "decoder_saved", "switch_merge.pbtxt"}) {
            const Opened opened(dataPath(name));
            QCOMPARE(jsonAfterReopening(opened), opened.json());
        }
    }

    void aNodeWithoutANameIsRead() {
        const Opened named(dataPath("switch_merge.pbtxt"));
        const Opened opened(
            save(contentsOf(dataPath("switch_merge.pbtxt")) + "node { op: \"Const\" }\n", "more.pbtxt"));
        QCOMPARE(opened.model().nodes.size(), named.model().nodes.size() + 1);
    }

    void aCutFileIsNamed() {
        const std::string half = contentsOf(dataPath("cnn_frozen.pb")).substr(0, 20'000);
        VERIFY_CONTAINS(errorOf([&] { Opened(save(half, "cut.pb")); }), "cut short");
    }
};

const bool kTensorflowTestAdded = addSuite<TensorflowTest>("tensorflow");

} // namespace shapescope::test

#include "tensorflow_test.moc"
