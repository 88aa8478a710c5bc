#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/progress.h"
#include "core/model/model.h"

// All that the rest of the program knows about a format. Each folder here describes itself in its format.cpp, with
// `Format descriptor()` in a namespace named like the folder, and the build collects those. Lists in a string are
// words between spaces.

namespace shapescope {

class InputFile;

/// One kind of model that a format's reader gives. Graph JSON keeps the id, so an export behaves as its original did.
struct Flavour {
    std::string_view id = {}; ///< Model::format
    std::string_view title = {};
    std::string_view dialect = {}; ///< the name of its operators' Dialect; empty if it has no operators

    /// Set for a program that is compiled for a runtime, to what people call such a file: ".pte". It is known to run,
    /// it has upper bounds in place of symbols, and it may hand parts of itself to delegates.
    std::string_view compiledName = {};
    /// The graph is a program's code as it was captured: it keeps what the program computed and never used, and its
    /// outputs are only variables.
    bool isCapturedCode = false;
    /// The file is a whole program: its entries may only wrap the function that does the work, and its reader marks
    /// what a run may leave out.
    bool isWholeProgram = false;
    bool nodesStateInputs = false;    ///< its inputs and weights are the results of nodes
    bool copiesValueMetadata = false; ///< a value's metadata is the file's own, so none of it is a Remarks
    bool runtimePlansArena = false;   ///< for all tensors, as it loads the model
    bool metadataTellsModel = false;  ///< its metadata says what the model is, so a summary lists it

    std::string_view hashKey = {};                   ///< metadata in which the file has a hash of its graph
    std::string_view stackTraceKeys = "stack_trace"; ///< metadata in which a node has its Python stack
    std::string_view frameworkFolders = {};          ///< in such a stack, parts of paths that are not the user's
    std::string_view numberedSymbolPrefix = {};      ///< a symbol that starts so has a number, and no real name

    std::string_view usualInputShape = {}; ///< what the window suggests for an input of which nothing is known

    /// Attributes in which operators of other domains than the format's own keep lists of learned numbers.
    std::string_view learnedAttributes = {};
    std::string_view fittedAttributes = {}; ///< the same, for lists that are only partly learned, or are statistics
    std::string_view paddingDomains = {};   ///< whose operators take weights that are padded to whole blocks

    /// The class of the module at this dotted path, if a node inside the module records it; else empty.
    std::string_view (*moduleClass)(const Node& node, std::string_view path) = nullptr;

    bool isCompiled() const { return !compiledName.empty(); }
};

/// What the desktop is told about some of a format's files.
struct FileType {
    std::string_view mime;
    std::string_view comment;
    std::string_view extensions; ///< each with its dot
    std::string_view magic = {};
    std::size_t magicOffset = 0;
};

/// For a format whose models are folders.
struct FolderReader {
    /// The path that stands for the folder's model, which is the folder or a file in it; empty if it holds none.
    std::filesystem::path (*modelIn)(const std::filesystem::path& folder) = nullptr;
    /// Whether `modelIn` gives this path.
    bool (*isModel)(const std::filesystem::path& path) = nullptr;
    /// Whether an entry of such a folder is a part of its model, so that a scan need not look there.
    bool (*owns)(const std::filesystem::path& entry, bool isFolder) = nullptr;
    Model (*read)(const std::filesystem::path& path, const Progress& progress) = nullptr;
};

struct Format {
    /// How a file is recognised. Formats are asked in this order, so that the surest answer wins.
    enum class Evidence : std::uint8_t { Schema, Magic, Structure, Guess };

    std::string_view title = {}; ///< in lists of what can be opened; empty to stay out of them
    int prominence = 0;          ///< such lists start with the highest
    std::vector<Flavour> flavours = {};

    std::string_view extensions = {};    ///< those that only models have, each with its dot; reading goes by content
    std::string_view otherPatterns = {}; ///< further files that a dialog should offer, such as "*.bin"
    std::string_view usualNames = {};    ///< starts of file names that say nothing about which model it is
    std::string_view recordingExtensions = {}; ///< of its files that may hold the tensors of a run
    std::string_view lastResortName = {};      ///< of the file that stands for a folder without any other model
    std::vector<FileType> fileTypes = {};

    Evidence evidence = Evidence::Structure;
    /// Whether a file is surely of this format, which is what it takes to be picked from a folder. A zip that a format
    /// recognises is its own, and is not unpacked.
    bool (*recognise)(std::string_view head, const std::filesystem::path& path) = nullptr;
    /// Whether a file that no format recognises is still worth reading as this one.
    bool (*probe)(std::string_view head) = nullptr;
    /// The model that this file stands for, as a shard does or a file of weights; empty if none.
    std::filesystem::path (*wholeOf)(std::string_view head, const std::filesystem::path& path) = nullptr;
    /// Why a file that is related to this format cannot be opened; empty for any other file.
    std::string (*explain)(std::string_view head) = nullptr;
    Model (*read)(const InputFile& file, const Progress& progress) = nullptr;
    /// Adds what files of this format say about the weights of any format that lie beside them.
    void (*annotate)(Model& weights, const std::filesystem::path& file) = nullptr;
    FolderReader folder = {};
};

} // namespace shapescope
