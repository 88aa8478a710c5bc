#include "core/formats/formats.h"
#include "core/infer/dialect.h"
#include "core/library/scan.h"
#include "packaging/template.h"
#include "tests/support/archives.h"
#include "tests/support/onnx_file.h"
#include "tests/support/scenes.h"
#include "tests/support/suite.h"

namespace shapescope::test {

/// This program is built with the format in this folder, and no other file names it.
class ToyTest : public QObject {
    Q_OBJECT

    static constexpr const char* kChain = "TOY n Echo Echo";

private Q_SLOTS:
    void itOpensAsAFileAFolderAndAnArchive() {
        const std::filesystem::path entry = save(kChain, "open/folder/chain.txt");
        const std::filesystem::path zip = save(zipOf({{"chain.txt", kChain}, {"other.txt", "TOY m"}}), "open/a.zip");
        const std::filesystem::path packed = save(gzipOf(kChain), "open/a.toy.gz");
        for (const auto& path : {save(kChain, "open/a.toy"), entry.parent_path(), zip, packed}) {
            const Opened opened(path, {{"n=5"}, {}});
            QCOMPARE(opened.type("v2"), "f32 [6*n]");
            QCOMPARE(opened.binding.sizeOf(opened.inference().types[opened.value("v2")].shape->front()), 30);
            QCOMPARE(opened.notices(), "");
        }
        QCOMPARE(errorOf([] { Opened(save("TOY ", "open/short.toy")); }), "a toy needs an axis");
    }

    void itsExportIsInferredByTheSameRules() {
        const std::string exported = Opened(save(kChain, "a.toy")).json();
        const Opened again(save(exported, "a.json"), {{}, {"v0=[m]"}});
        QCOMPARE(again.type("v2"), "f32 [6*m]");
    }

    void itsCardsAndLinksComeFromItsDialect() {
        const Opened opened(save(kChain, "a.toy"));
        const auto builder = builderFor(opened.document);
        const Outline& outline = *builder->source()->outline;
        const auto rowsOf = [&](std::size_t node) {
            return builder->source()->cardWriter().card({.unit = outline.folded.unitOf[NodeId(node)]}, nullptr).rows;
        };
        QVERIFY(rowsOf(0).empty());
        QCOMPARE(rowsOf(1).at(0).name, "times");
        QCOMPARE(referenceUrl("toy", opened.model().nodes[NodeId(0)]), "https://toy.example/Echo");
    }

    void aScanFindsEachOnce() {
        const std::filesystem::path root = save(kChain, "scan/a.toy").parent_path();
        save(kChain, "scan/b/chain.txt");
        save("not what its name says", "scan/c.toy");
        QCOMPARE(modelsUnder(root), (std::vector{root / "a.toy", root / "b", root / "c.toy"}));
    }

    void dialogsAndThePackageListIt() {
        QCOMPARE(formatTitle("toy"), "Toy chain");
        VERIFY_CONTAINS(formatTitles("or").c_str(), "safetensors or Toy");
        VERIFY_CONTAINS(filePatterns().c_str(), "*.toy");
        VERIFY_CONTAINS(filledTemplate("MimeType=@MIME_TYPES@").c_str(), ";application/x-toy;");
        const QString types = filledTemplate("@MIME_INFO@").c_str();
        VERIFY_CONTAINS(types, R"(<glob pattern="*.toy"/>)");
        VERIFY_CONTAINS(types, R"(value="TOY " offset="0")");
    }
};

const bool kToyAdded = addSuite<ToyTest>("toy");

} // namespace shapescope::test

#include "toy_test.moc"
