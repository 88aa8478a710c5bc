#include <QThreadPool>
#include <atomic>
#include <latch>

#include "core/analysis/breakdown.h"
#include "core/analysis/type_text.h"
#include "core/library/scan.h"
#include "tests/support/onnx_file.h"
#include "tests/support/scenes.h"
#include "tests/support/suite.h"
#include "ui/state/job.h"

namespace shapescope::test {

/// All that runs on more than one thread. `./dev tsan` runs these under ThreadSanitizer.
class JobTest : public QObject {
    Q_OBJECT

    static void finish(const Job& job) {
        QVERIFY(QTest::qWaitFor([&] { return !job.isRunning(); }, 120000));
        drain();
    }
    static void drain() {
        QThreadPool::globalInstance()->waitForDone();
        QCoreApplication::processEvents();
    }
    static Job::Work opening(std::vector<Int>& results, Int batch) {
        return [&results, batch](const Progress& progress) -> std::function<void()> {
            const auto [document, values] = openDocument(sourcePath("resources/examples/unet.onnx"),
                                                         {{"batch=" + std::to_string(batch)}, {}}, {}, progress);
            return [&results, value = values.at("batch")] { results.push_back(value); };
        };
    }

private Q_SLOTS:
    void onlyTheLatestWorkIsDelivered() {
        std::vector<Int> results;
        Job job;
        for (Int batch = 1; batch <= 8; ++batch) job.start(opening(results, batch));
        finish(job);
        QCOMPARE(results, Ints{8});
    }

    void workThatIsReplacedWhileItWaitsNeverRuns() {
        const int threads = QThreadPool::globalInstance()->maxThreadCount();
        std::latch occupied(threads);
        std::latch released(1);
        std::vector<Job> others(static_cast<std::size_t>(threads));
        for (Job& other : others) {
            other.start([&](const Progress&) -> std::function<void()> {
                occupied.count_down();
                released.wait();
                return [] {};
            });
        }
        occupied.wait();
        std::atomic<int> runs = 0;
        Job job;
        for (int i = 0; i < 5; ++i) {
            job.start([&](const Progress&) -> std::function<void()> {
                runs += 1;
                return [] {};
            });
        }
        released.count_down();
        finish(job);
        QCOMPARE(runs.load(), 1);
    }

    void workOutlivesItsJob() {
        std::vector<Int> results;
        std::latch running(1);
        auto job = std::make_unique<Job>();
        job->start([&, work = opening(results, 2)](const Progress& progress) {
            running.count_down();
            return work(progress);
        });
        running.wait();
        job.reset();
        drain();
        QVERIFY(results.empty());
    }

    void aFailureArrivesAsItsMessage() {
        Job job;
        QString cause;
        connect(&job, &Job::failed, this, [&](const QString& text) { cause = text; });
        job.start([](const Progress&) -> std::function<void()> { throw Error("the disk is full"); });
        finish(job);
        QCOMPARE(cause, "the disk is full");
    }

    void threadsShareADocument() {
        const Opened opened(sourcePath("resources/examples/decoder.onnx"), {{"batch=2", "seq=3", "past=4"}, {}});
        const auto use = [&] {
            const auto builder = builderFor(opened.document);
            builder->build(OpenBlocks(builder->source()->outline->blocks.size(), true));
            const Formulas formulas = formulasOf(opened.model(), opened.inference(), opened.inference().names,
                                                 opened.model().mainGraph().nodes);
            const Findings found = opened.document->findingsAt(opened.binding, {{"batch", 2}});
            return entryJson(entryOf(*opened.document)) + opened.json() + plainText(styled(formulas.macs)) +
                   std::to_string(found.size());
        };
        std::array<std::future<std::string>, 3> results;
        for (auto& result : results) result = std::async(std::launch::async, use);
        const std::string expected = use();
        for (auto& result : results) QVERIFY(result.get() == expected);
    }

    void aScanDeliversInOrder() {
        std::vector<std::filesystem::path> models = modelsUnder(sourcePath("tests/data"));
        // ThreadSanitizer aborts when Qt starts a process, as it does to read HDF5.
        const auto holdsHdf5 = [](const auto& model) {
            return model.extension() == ".h5" || model.extension() == ".keras";
        };
        if (qEnvironmentVariableIsSet("TSAN_OPTIONS")) std::erase_if(models, holdsHdf5);
        std::vector<std::filesystem::path> delivered;
        scanModels(models, EntryCache(scratchPath("cache")), [&](const LibraryEntry& entry) {
            delivered.emplace_back(entry.error.empty() ? entry.path : entry.error);
        });
        QVERIFY(delivered == models);
    }
};

const bool kJobAdded = addSuite<JobTest>("job");

} // namespace shapescope::test

#include "job_test.moc"
