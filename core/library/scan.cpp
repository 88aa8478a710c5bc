#include "core/library/scan.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/formats.h"

namespace shapescope {
namespace {

class ModelFinder {
public:
    explicit ModelFinder(const Progress& progress) : progress_(progress) {}

    std::vector<std::filesystem::path> run(const std::filesystem::path& root) {
        folders_.push_back(root);
        // Links come last, so that a model goes by its own path wherever it has one in the folder.
        while (!folders_.empty() || !links_.empty()) {
            std::deque<std::filesystem::path>& queue = folders_.empty() ? links_ : folders_;
            const std::filesystem::path next = std::move(queue.front());
            queue.pop_front();
            std::error_code problem;
            if (std::filesystem::is_directory(next, problem)) {
                visitFolder(next);
            } else {
                visitFile(next);
            }
        }
        std::ranges::sort(found_, naturallyBefore, [](const std::filesystem::path& path) { return path.string(); });
        return std::move(found_);
    }

private:
    bool isNew(const std::filesystem::path& path) {
        std::error_code problem;
        return seen_.insert(std::filesystem::weakly_canonical(path, problem)).second || problem;
    }

    void visitFile(const std::filesystem::path& file) {
        progress_.throwIfCancelled();
        std::filesystem::path model = modelOf(file);
        if (model.empty() && isNamedLikeModel(file)) model = file;
        if (!model.empty() && isNew(model)) found_.push_back(std::move(model));
    }

    void visitFolder(const std::filesystem::path& folder) {
        progress_.report("Looking for models", 0, 0);
        if (!isNew(folder)) return;
        const Format* format = formatOfFolder(folder);
        std::error_code problem;
        std::set<std::filesystem::directory_entry> entries;
        for (std::filesystem::directory_iterator at(folder, problem);
             !problem && at != std::filesystem::directory_iterator(); at.increment(problem))
            entries.insert(*at);
        if (format || problem) found_.push_back(folder);
        for (const std::filesystem::directory_entry& entry : entries) {
            const bool isFolder = entry.is_directory(problem);
            if (isFolder && entry.path().filename() == ".git") continue;
            if (format && format->folder.owns(entry.path(), isFolder)) continue;
            if (entry.is_symlink(problem)) {
                links_.push_back(entry.path());
            } else if (isFolder) {
                folders_.push_back(entry.path());
            } else {
                visitFile(entry.path());
            }
        }
    }

    const Progress& progress_;
    std::deque<std::filesystem::path> folders_;
    std::deque<std::filesystem::path> links_;
    std::set<std::filesystem::path> seen_;
    std::vector<std::filesystem::path> found_;
};

std::vector<std::filesystem::path> sourcesOf(const std::filesystem::path& path, const Document& document) {
    std::set<std::filesystem::path> sources(document.model().companions.begin(), document.model().companions.end());
    // A folder changes when a file joins it, which matters to a sample, and to a model that has missed one.
    const bool isFolder = std::filesystem::is_directory(path);
    sources.insert(document.file());
    for (const std::filesystem::path& source :
         isFolder || !document.model().readerNotices.empty() ? std::set(sources) : std::set<std::filesystem::path>())
        sources.insert(source == path && isFolder ? source : std::filesystem::absolute(source).parent_path());
    return {sources.begin(), sources.end()};
}

} // namespace

std::vector<std::filesystem::path> modelsUnder(const std::filesystem::path& folder, const Progress& progress) {
    std::error_code problem;
    if (const std::filesystem::directory_iterator first(folder, problem); problem) throw Error(problem.message());
    return ModelFinder(progress).run(folder);
}

LibraryEntry scanModel(const std::filesystem::path& model, const EntryCache& cache, const Progress& progress) {
    LibraryEntry entry = cache.find(model).value_or(LibraryEntry());
    try {
        if (entry.format.empty()) {
            const auto started = std::filesystem::file_time_type::clock::now();
            const std::shared_ptr<const Document> document = openDocument(model, {}, {}, {progress.stop, {}}).document;
            entry = entryOf(*document);
            cache.store(model, entry, sourcesOf(model, *document), started);
        }
    } catch (const Cancelled&) {
        throw;
    } catch (const std::bad_alloc&) {
        entry = {{}, "there is not enough memory"};
    } catch (const std::exception& error) {
        entry = {{}, error.what()};
    }
    entry.path = model.string();
    return entry;
}

void scanModels(const std::vector<std::filesystem::path>& models, const EntryCache& cache,
                const std::function<void(LibraryEntry)>& deliver, const Progress& progress) {
    std::atomic<std::size_t> next = 0;
    std::mutex mutex;
    std::map<std::size_t, LibraryEntry> waiting;
    std::size_t delivered = 0;
    const auto work = [&] {
        try {
            for (std::size_t index = next++; index < models.size(); index = next++) {
                LibraryEntry entry = scanModel(models[index], cache, progress);
                const std::scoped_lock lock(mutex);
                waiting.emplace(index, std::move(entry));
                while (waiting.contains(delivered)) deliver(std::move(waiting.extract(delivered++).mapped()));
                progress.report("Scanning", delivered + waiting.size(), models.size());
            }
        } catch (...) {
            next = models.size();
            throw;
        }
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < std::max(1U, std::thread::hardware_concurrency()))
        workers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : workers) worker.get();
}

} // namespace shapescope
