/* MPILAB_TYPED(buffer) is the buffer. On the way it tells checks/c_types.cpp what it points to.

   A family is i for a signed integer, u for an unsigned one, e for an enum, f for floating point,
   c for a character, b for bool, p for a pointer, o for an object that owns memory, v for a
   container, and - for anything else. */
#ifdef __cplusplus
extern "C"
#endif
    void mpilab_c_type(const volatile void* address, const char* expression, char family,
                       const char* name, unsigned long size) __attribute__((weak));

#define MPILAB_SCALARS(X)                                                                          \
  X(char, 'c') X(signed char, 'c') X(unsigned char, 'c') X(short, 'i') X(unsigned short, 'u')      \
  X(int, 'i') X(unsigned, 'u') X(long, 'i') X(unsigned long, 'u') X(long long, 'i')                \
  X(unsigned long long, 'u') X(float, 'f') X(double, 'f') X(long double, 'f')

#ifdef __cplusplus

extern "C++" {
#include <type_traits>

namespace mpilab_typed {

template <typename T, typename = void>
struct About {
  static const char* name() { return std::is_pointer<T>::value ? "pointer" : "struct"; }
  static const char family = std::is_pointer<T>::value                  ? 'p'
                             : std::is_enum<T>::value                   ? 'e'
                             : std::is_trivially_destructible<T>::value ? '-'
                                                                        : 'o';
};

template <typename T, typename = void>
struct IsString : std::false_type {};
template <typename T>
struct IsString<T, decltype(void(std::declval<T&>().c_str()))> : std::true_type {};

template <typename T>
struct About<T, decltype(void(std::declval<T&>().get_allocator()))> {
  static const char* name() { return IsString<T>::value ? "std::string" : "container"; }
  static const char family = 'v';
};

#define MPILAB_ABOUT(type, letter)              \
  template <>                                   \
  struct About<type> {                          \
    static const char* name() { return #type; } \
    static const char family = letter;          \
  };
MPILAB_SCALARS(MPILAB_ABOUT)
MPILAB_ABOUT(bool, 'b')

template <typename T>
T* typed(T* buffer, const char* expression) {
  typedef typename std::remove_cv<typename std::remove_all_extents<T>::type>::type Item;
  if (mpilab_c_type) {
    mpilab_c_type(buffer, expression, About<Item>::family, About<Item>::name(), sizeof(Item));
  }
  return buffer;
}
inline void* typed(void* buffer, const char*) { return buffer; }
inline const void* typed(const void* buffer, const char*) { return buffer; }
inline void* typed(decltype(nullptr), const char*) { return nullptr; }

}  // namespace mpilab_typed
}

#define MPILAB_TYPED(buffer) ::mpilab_typed::typed((buffer), #buffer)

#else

struct mpilab_unknown {
  char nothing;
};
enum mpilab_enum { mpilab_enumerator };

#define MPILAB_FAMILY(type, letter) type : letter,
#define MPILAB_NAME(type, letter) type : #type,
/* A pointer to an array becomes one to its first item. */
#define MPILAB_PEEL(p)                                                                      \
  __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(*p), __typeof__((0, *p))), p, *p)
/* An enum passes for an unsigned, but not for another enum. */
#define MPILAB_IS_ENUM(item)                                     \
  (__builtin_types_compatible_p(__typeof__(item), unsigned) && \
   !__builtin_types_compatible_p(__typeof__(item), enum mpilab_enum))

#define MPILAB_TYPED(buffer)                                                                       \
  __extension__({                                                                                  \
    __auto_type mpilab_0 = (buffer);                                                               \
    __auto_type mpilab_1 = _Generic(mpilab_0, void*: (struct mpilab_unknown*)0,                    \
        const void*: (struct mpilab_unknown*)0, int: (struct mpilab_unknown*)0, default: mpilab_0); \
    __auto_type mpilab_2 = MPILAB_PEEL(mpilab_1);                                                  \
    __auto_type mpilab_3 = MPILAB_PEEL(mpilab_2);                                                  \
    __auto_type mpilab_4 = MPILAB_PEEL(mpilab_3);                                                  \
    __auto_type mpilab_5 = MPILAB_PEEL(mpilab_4);                                                  \
    if (mpilab_c_type)                                                                             \
      mpilab_c_type(mpilab_1 ? (const volatile void*)mpilab_1 : 0, #buffer,                        \
                    MPILAB_IS_ENUM(*mpilab_5) ? 'e' : _Generic(*mpilab_5,                          \
                        MPILAB_SCALARS(MPILAB_FAMILY) _Bool: 'b',                                  \
                        default: __builtin_classify_type(*mpilab_5) == 5 ? 'p' : '-'),             \
                    MPILAB_IS_ENUM(*mpilab_5) ? "enum" : _Generic(*mpilab_5,                       \
                        MPILAB_SCALARS(MPILAB_NAME) _Bool: "bool", default: "struct"),             \
                    sizeof *mpilab_5);                                                             \
    (void*)mpilab_0;                                                                               \
  })

#endif
