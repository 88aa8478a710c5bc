#include "core/document/summary.h"
#include "core/weights/element_reader.h"
#include "tests/support/outputs.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class NcnnTest : public QObject {
    Q_OBJECT

    static std::string text() { return contentsOf(dataPath("small_ncnn/small.param")); }

private Q_SLOTS:
    void anInputWithoutSizesIsGuessed() {
        const Opened opened(dataPath("small_ncnn"));
        QCOMPARE(opened.type("image"), "f32 [3, image_dim1, image_dim2]");
        VERIFY_CONTAINS(caveatOf(*opened.document).c_str(), "a guess");
        QCOMPARE(Opened(dataPath("small_ncnn"), {{}, {"image=3x21x32"}}).sizes("inner"), "[4, 9, 14]");
        QCOMPARE(jsonAfterReopening(opened), opened.json());
    }

    void eachLayerTakesItsPartOfTheBin() {
        const Opened opened(dataPath("small_ncnn/small.bin"));
        QCOMPARE(opened.type("stem.weight"), "f16 [4, 3, 3, 3]");
        QCOMPARE(ElementReader(opened.model().values[opened.value("stem.bias")].constant).numbers(0, 4),
                 (std::vector<double>{1, 2, 3, 4}));
        QCOMPARE(ElementReader(opened.model().values[opened.value("scores.weight")].constant).numbers(19, 1).front(),
                 19.0);
    }

    void aBinOfAnotherSizeGivesNoValues() {
        save(contentsOf(dataPath("small_ncnn/small.bin")) + "more", "other/net.bin");
        const Opened opened(save(text(), "other/net.param"));
        VERIFY_CONTAINS(opened.notices().c_str(), "has not the size");
        QVERIFY(!opened.model().values[opened.value("stem.weight")].constant->place);
    }

    void textIsReadHoweverItIsSaved() {
        QByteArray edited = QByteArray::fromStdString(text());
        edited.replace("\n", " \r\n\r\n").replace("-23309=2,1,1", "9=1,1").replace("  ", "\t");
        QCOMPARE(Opened(save("\xef\xbb\xbf" + edited.toStdString(), "edited/net.param")).json(),
                 Opened(save(text(), "clean/net.param")).json());
    }

    void damageIsNamed() {
        VERIFY_CONTAINS(errorOf([] { Opened(save(text().substr(0, text().find("Crop")), "cut.param")); }),
                        "5 of 8 layers");
        VERIFY_CONTAINS(errorOf([] { Opened(save("7767517\n1 1\nReLU r 9 1 a\n", "bad.param")); }), "line 3");
    }
};

const bool kNcnnTestAdded = addSuite<NcnnTest>("ncnn");

} // namespace shapescope::test

#include "ncnn_test.moc"
