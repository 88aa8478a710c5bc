#include "core/base/text.h"
#include "core/library/redundancy.h"
#include "core/library/scan.h"
#include "tests/support/onnx_file.h"
#include "tests/support/suite.h"

namespace shapescope::test {

class LibraryTest : public QObject {
    Q_OBJECT

    static Bytes chainOf(int length, const std::string& prefix, const char* last = "Tanh") {
        Bytes graph = input(prefix + "0", "n,4") + output(prefix + std::to_string(length));
        for (int i = 0; i < length; ++i)
            graph += node(i + 1 == length ? last
                          : i % 3 == 0    ? "Relu"
                                          : "Exp",
                          {prefix + std::to_string(i)}, {prefix + std::to_string(i + 1)});
        return model(graph);
    }

    static LibraryEntries scanned(const std::filesystem::path& folder, const std::filesystem::path& cache = {}) {
        LibraryEntries entries;
        scanModels(modelsUnder(folder), EntryCache(cache),
                   [&](const LibraryEntry& entry) { entries.push_back(std::make_shared<const LibraryEntry>(entry)); });
        return entries;
    }

private Q_SLOTS:
    void eachModelCountsOnceAndABrokenOneIsARow() {
        const std::filesystem::path folder = save(chainOf(3, "v"), "mixed/real/m10.onnx").parent_path().parent_path();
        save(chainOf(4, "v"), "mixed/real/m9.onnx");
        save("half a download", "mixed/broken.tflite");
        save("Nothing to see.", "mixed/README.md");
        std::filesystem::copy(sourcePath("resources/examples/frozen_batch"), folder / "sample");
        std::filesystem::create_directory_symlink(folder / "real", folder / "alias");
        std::filesystem::create_directory_symlink(folder, folder / "real" / "loop");
        std::filesystem::create_symlink(folder / "real" / "m9.onnx", folder / "again.onnx");
        const LibraryEntries entries = scanned(folder);
        std::vector<std::string> names;
        for (const auto& entry : entries) names.push_back(pathWithin(folder, *entry));
        QCOMPARE(joined(names, " "), "broken.tflite real/m9.onnx real/m10.onnx sample");
        VERIFY_CONTAINS(entryJson(*entries[0]).c_str(), R"("nodes":null)");
        VERIFY_CONTAINS(entries[0]->error.c_str(), "not a model");
        QCOMPARE(entries[3]->frozenSymbols, Names{"batch"});
        VERIFY_CONTAINS(errorOf([&] { modelsUnder(folder / "none"); }), "No such file");
    }

    void duplicatesAndNearDuplicatesAreTold() {
        const std::filesystem::path folder = save(chainOf(40, "v"), "alike/a.onnx").parent_path();
        save(chainOf(40, "renamed"), "alike/b.onnx");
        save(chainOf(40, "v", "Sigmoid"), "alike/c.onnx");
        save(chainOf(9, "v"), "alike/d.onnx");
        for (const char* name : {"e", "f"}) {
            std::filesystem::copy(
                sourcePath(name[0] == 'e' ? "resources/examples/frozen_batch" : "tests/data/aten_rules"),
                folder / name);
            save("c0ffee\n", std::string("alike/") + name + "/graph_hash.txt");
        }
        const Redundancy found = redundancyOf(scanned(folder));
        QCOMPARE(found.byFingerprint, (std::vector<std::vector<std::size_t>>{{0, 1}}));
        QCOMPARE(found.byStoredHash, (std::vector<std::vector<std::size_t>>{{4, 5}}));
        QCOMPARE(found.near.size(), 1U);
        QCOMPARE((std::vector{found.near[0].model, found.near[0].nearest}), (std::vector<std::size_t>{0, 2}));
        QVERIFY(found.near[0].similarity > 0.9 && found.near[0].similarity < 1);
    }

    void theCacheFollowsTheFilesAndMayBeDamaged() {
        const std::filesystem::path file = save(chainOf(3, "v"), "cached/a.onnx");
        const std::filesystem::path cache = scratchPath("cache");
        const std::string first = entryJson(*scanned(file.parent_path(), cache)[0]);
        LibraryEntry remembered = EntryCache(cache).find(file).value();
        remembered.path = file.string();
        QCOMPARE(entryJson(remembered), first);
        QVERIFY(!EntryCache(cache, "another build").find(file));
        save(chainOf(5, "v"), "cached/a.onnx");
        QVERIFY(!EntryCache(cache).find(file));
        QCOMPARE(scanned(file.parent_path(), cache)[0]->nodes, 5);
        for (const auto& entry : std::filesystem::directory_iterator(cache))
            std::filesystem::resize_file(entry.path(), 30);
        QCOMPARE(scanned(file.parent_path(), cache)[0]->nodes, 5);
    }

    void aScanCanBeCancelled() {
        const std::vector<std::filesystem::path> models(1000, sourcePath("tests/data/repeat_legacy.onnx"));
        std::stop_source stop;
        int delivered = 0;
        const auto deliver = [&](const LibraryEntry&) {
            ++delivered;
            stop.request_stop();
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled, scanModels(models, EntryCache({}), deliver, {stop.get_token(), {}}));
        QVERIFY(delivered < 1000);
    }
};

const bool kLibraryAdded = addSuite<LibraryTest>("library");

} // namespace shapescope::test

#include "library_test.moc"
