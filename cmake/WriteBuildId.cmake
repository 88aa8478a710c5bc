# usage: cmake -DFOLDER=core -DOUTPUT=build_id.cpp -P WriteBuildId.cmake
# Writes buildId(): a digest of the sources in FOLDER.
file(GLOB_RECURSE sources ${FOLDER}/*.cpp ${FOLDER}/*.h ${FOLDER}/*.fbs)
set(digests "")
foreach(source ${sources})
    file(SHA1 ${source} digest)
    string(APPEND digests ${digest})
endforeach()
string(SHA1 id "${digests}")
file(WRITE ${OUTPUT} "namespace shapescope {\nconst char* buildId() { return \"${id}\"; }\n}\n")
