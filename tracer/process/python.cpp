// The line of a Python program that is calling MPI through mpi4py.
//
// The interpreter's functions are all of its stable ABI, and are null in any other program.
#include <algorithm>
#include <string_view>

#include "tracer/process/process.hpp"

extern "C" {
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] int PyGILState_Ensure();
[[gnu::weak]] void PyGILState_Release(int state);
[[gnu::weak]] void* PyEval_GetFrame();
[[gnu::weak]] int PyFrame_GetLineNumber(void* frame);
[[gnu::weak]] void* PyFrame_GetCode(void* frame);
[[gnu::weak]] void* PyObject_GetAttrString(void* object, const char* name);
[[gnu::weak]] const char* PyUnicode_AsUTF8AndSize(void* text, long* size);
[[gnu::weak]] void Py_DecRef(void* object);
}

namespace mpilab::tracer::process {
namespace {

// No code lies here. Each script gets a range of these addresses, one for each of its lines.
constexpr std::uint64_t first_address = std::uint64_t{1} << 44U;
constexpr std::uint64_t most_lines = std::uint64_t{1} << 24U;

std::uint64_t site_in(Header& header, std::string_view file, int line) {
  const auto is_free_or_same = [&](const Module& each) {
    return each.end == 0 || (each.is_script != 0 && each.path.view() == file);
  };
  auto* const script = std::ranges::find_if(header.modules, is_free_or_same);
  if (script == header.modules.end()) return 0;
  if (script->end == 0) {
    const std::uint64_t begin = first_address + (script - header.modules.begin()) * most_lines;
    *script = {
        .bias = begin, .begin = begin, .end = begin + most_lines, .is_script = 1, .path = {}};
    script->path.assign(file);
  }
  return script->bias + line + 1;
}

}  // namespace

bool is_python() { return PyFrame_GetCode != nullptr; }

std::uint64_t python_site(Header& header) {
  if (Py_IsInitialized() == 0) return 0;
  const int state = PyGILState_Ensure();  // mpi4py lets go of the lock for most calls.
  std::uint64_t site = 0;
  if (void* frame = PyEval_GetFrame()) {
    void* code = PyFrame_GetCode(frame);
    void* name = PyObject_GetAttrString(code, "co_filename");
    const char* file = name != nullptr ? PyUnicode_AsUTF8AndSize(name, nullptr) : nullptr;
    if (file != nullptr && *file != '<') site = site_in(header, file, PyFrame_GetLineNumber(frame));
    Py_DecRef(name);
    Py_DecRef(code);
  }
  PyGILState_Release(state);
  return site;
}

}  // namespace mpilab::tracer::process
