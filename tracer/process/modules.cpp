// What the dynamic loader knows of the program: where its code is, and what it imports.
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <string_view>
#include <vector>

#include "tracer/process/process.hpp"

namespace mpilab::tracer::process {
namespace {

using Segment = ElfW(Phdr);
using Relocation = ElfW(Rela);
using Symbol = ElfW(Sym);
using DynamicEntry = ElfW(Dyn);

std::span<const Segment> segments(const dl_phdr_info& module) {
  return {module.dlpi_phdr, module.dlpi_phnum};
}

/// Parts of an MPI, and this library, call PMPI_ functions by right.
bool belongs_to_mpi(const std::filesystem::path& path) {
  constexpr std::array prefixes{"libmpi.",   "libmpi_", "libmpich", "libmpicxx", "libmpifort",
                                "libmpilab", "libmca",  "mca_",     "libopen-"};
  const std::string name = path.filename();
  return std::ranges::any_of(prefixes, [&](const char* start) { return name.starts_with(start); });
}

struct Import {
  std::string_view name;
  void** slot;  ///< Where the loader puts its address.
};

/// What the module's relocations refer to but that it does not define.
std::vector<Import> imports(const dl_phdr_info& module) {
  const auto dynamic =
      std::ranges::find(segments(module), ElfW(Word){PT_DYNAMIC}, &Segment::p_type);
  if (dynamic == segments(module).end()) {
    return {};
  }
  std::array<std::uintptr_t, DT_NUM> table{};
  for (const auto* entry = std::bit_cast<const DynamicEntry*>(module.dlpi_addr + dynamic->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag < DT_NUM) {
      table.at(static_cast<std::size_t>(entry->d_tag)) = entry->d_un.d_val;
    }
  }
  // The loader has already added the bias to these addresses on most architectures.
  const auto address = [&](std::size_t tag) {
    return table.at(tag) < module.dlpi_addr ? module.dlpi_addr + table.at(tag) : table.at(tag);
  };
  std::vector<Import> names;
  const auto add = [&](std::size_t start, std::size_t size) {
    for (const Relocation& relocation : std::span{std::bit_cast<const Relocation*>(address(start)),
                                                  table.at(size) / sizeof(Relocation)}) {
      const Symbol& symbol =
          std::bit_cast<const Symbol*>(address(DT_SYMTAB))[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx == SHN_UNDEF && symbol.st_name != 0) {
        names.push_back({std::bit_cast<const char*>(address(DT_STRTAB)) + symbol.st_name,
                         std::bit_cast<void**>(module.dlpi_addr + relocation.r_offset)});
      }
    }
  };
  add(DT_RELA, DT_RELASZ);
  add(DT_JMPREL, DT_PLTRELSZ);
  return names;
}

Module describe(const dl_phdr_info& module, const std::filesystem::path& path) {
  Module described{.bias = module.dlpi_addr, .begin = UINT64_MAX, .path = {}};
  for (const Segment& segment : segments(module)) {
    if (segment.p_type == PT_LOAD) {
      described.begin = std::min(described.begin, module.dlpi_addr + segment.p_vaddr);
      described.end = std::max(described.end, module.dlpi_addr + segment.p_vaddr + segment.p_memsz);
    }
  }
  described.path.assign(path.native());
  return described;
}

/// The program comes first.
std::vector<dl_phdr_info> loaded_modules() {
  std::vector<dl_phdr_info> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* list) {
        static_cast<std::vector<dl_phdr_info>*>(list)->push_back(*module);
        return 0;
      },
      &modules);
  return modules;
}

/// Fortran's bindings call the PMPI_ functions, behind the tracer's back. They get its wrappers.
[[gnu::constructor]] void redirect_fortran() {
  constexpr std::array bindings{"libmpifort", "libmpichfort", "libmpi_mpifh", "libmpi_usempi"};
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  for (const dl_phdr_info& module : loaded_modules()) {
    const std::string file = std::filesystem::path{module.dlpi_name}.filename();
    if (std::ranges::none_of(bindings,
                             [&](const char* start) { return file.starts_with(start); })) {
      continue;
    }
    for (const auto& [name, slot] : imports(module)) {
      void* const wrapper = name.starts_with("PMPI_") ? dlsym(RTLD_DEFAULT, &name[1]) : nullptr;
      void* const start = std::bit_cast<void*>(std::bit_cast<std::uintptr_t>(slot) / page * page);
      if (wrapper != nullptr && mprotect(start, page, PROT_READ | PROT_WRITE) == 0) *slot = wrapper;
    }
  }
}

struct FrameSearch {
  const Module* program = nullptr;
  std::size_t most = 0;
  std::size_t count = 0;
  Stack found{};
};

_Unwind_Reason_Code try_frame(_Unwind_Context* frame, void* state) {
  FrameSearch& search = *static_cast<FrameSearch*>(state);
  int is_faulting_instruction = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(frame, &is_faulting_instruction);
  if (address < search.program->begin || address >= search.program->end) {
    return _URC_NO_REASON;
  }
  // Sites are return addresses, which lie just after the instruction that they stand for.
  search.found.at(search.count++) = address + (is_faulting_instruction != 0 ? 1 : 0);
  return search.count < search.most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

Stack program_frames(const Module& program, std::size_t most) {
  FrameSearch search{&program, most};
  _Unwind_Backtrace(try_frame, &search);
  return search.found;
}

void describe_modules(Header& header) {
  std::size_t listed = 0;
  for (const dl_phdr_info& module : loaded_modules()) {
    const bool is_program = listed == 0;
    if (!is_program && belongs_to_mpi(module.dlpi_name)) {
      continue;
    }
    bool calls_mpi = is_program;
    for (const auto& [name, slot] : imports(module)) {
      calls_mpi = calls_mpi || name.starts_with("MPI_");
      if (name.starts_with("PMPI_")) {
        header.note_blind_spot(name, 0);
      }
    }
    if (calls_mpi && listed < header.modules.size()) {
      std::error_code unknown;
      header.modules.at(listed++) = describe(
          module,
          std::filesystem::canonical(is_program ? "/proc/self/exe" : module.dlpi_name, unknown));
    }
  }
}

std::span<const std::byte> program_data() {
  static const std::span<const std::byte> data = [] {
    const dl_phdr_info program = loaded_modules().front();
    std::span<const std::byte> last_writable;
    for (const Segment& segment : segments(program)) {
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
        last_writable = {std::bit_cast<const std::byte*>(program.dlpi_addr + segment.p_vaddr),
                         segment.p_memsz};
      }
    }
    return last_writable;
  }();
  return data;
}

}  // namespace mpilab::tracer::process
