// One call of an MPI function, from the moment that its wrapper is entered.
#pragma once

#include <mpi.h>

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "tracer/log_format.hpp"

/// Where the program made the call. A macro, because it must be read in the wrapper itself.
#define MPILAB_CALLER __builtin_return_address(0)

namespace mpilab::tracer {

/// Any argument or handle. A handle is a number in some MPIs, and a pointer in others.
using Word = std::int64_t;

template <typename Value>
Word word(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

/// The sections of wrappers/calls.txt.
enum class Trace : std::uint8_t { recorded, counted, silent };

struct Function {
  std::string_view name;
  std::string_view parameters;  ///< Each is a letter for its type, its name, and a space.
  Trace trace = Trace::silent;
  Call call = Call::Init;  ///< If it is recorded.
  bool persistent = false;
};

/// A call that the program made earlier.
struct Origin {
  const Function* function = nullptr;
  std::uint64_t site = 0;
};

struct Field {
  Field(std::string_view key, std::string_view text) : name{key}, value{text} {}
  Field(std::string_view key, std::integral auto number)
      : name{key}, value{std::to_string(number)} {}

  std::string_view name;
  std::string value;
};
using Fields = std::initializer_list<Field>;

/// Keeps the first note of each kind for each line, while there is room.
void note(std::string_view kind, const Stack& here, const Stack& earlier, Fields fields);

void withdraw_note(std::string_view kind, Origin earlier);

class Invocation {
 public:
  template <typename Real>
  Invocation(const Function& about, const void* caller, const Word* words, const Real& real,
             const void* stack_pointer = __builtin_dwarf_cfa())
      : function{about}, arguments{words}, frame{stack_pointer} {
    replace_with(real);
    enter(caller);
  }
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation();

  /// Makes the real call.
  int operator()();

  /// `real` must outlive the call.
  template <typename Real>
  void replace_with(const Real& real) {
    state_ = &real;
    real_ = [](const void* state) { return (*static_cast<const Real*>(state))(); };
  }

  /// Starts to follow the call. MPI_Init does so only once it has made the recorder.
  void enter(const void* caller);
  [[nodiscard]] const void* caller() const { return caller_; }
  [[nodiscard]] Origin origin() const { return {&function, site}; }
  /// Gives `visit` each parameter, as its letter and name, and the argument for it.
  void each_argument(const auto& visit) const {
    const Word* value = arguments;
    for (std::string_view rest = function.parameters; !rest.empty(); ++value) {
      const std::string_view parameter = rest.substr(0, rest.find(' '));
      rest.remove_prefix(parameter.size() + 1);
      visit(parameter, *value);
    }
  }
  /// A note at this call, with its name as `call` and that of the earlier one as `other`.
  void note(std::string_view kind, Fields fields, Origin earlier = {}) const;

  const Function& function;
  const Word* arguments;
  const void* frame;  ///< The lowest address of the caller's stack.
  std::uint64_t site = 0;
  MPI_Request* request = nullptr;          ///< That it makes.
  MPI_Status** status = nullptr;           ///< The argument itself, which the tracer may replace.
  MPI_Comm barrier_first = MPI_COMM_NULL;  ///< Makes a collective wait for all of its ranks.
  /// False for MPI's calls to itself, on other threads, with a full log, and after MPI_Finalize.
  bool recorded = false;
  bool failed = false;  ///< It has returned an error, and done nothing.

 private:
  int (*real_)(const void*) = nullptr;
  const void* state_ = nullptr;
  const void* caller_ = nullptr;
  bool outermost_ = false;
};

}  // namespace mpilab::tracer
