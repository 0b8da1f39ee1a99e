"""Finds the standard header that declares a name. Older libraries included many transitively."""

import re

from mpilab.build.diagnostics import BuildLog, Diagnostic

_C_NAMES = {
    "assert": "assert",
    "ctype": "isalnum isalpha isdigit islower ispunct isspace isupper tolower toupper",
    "errno": "errno",
    "float": "DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN",
    "limits": "CHAR_BIT INT_MAX INT_MIN LLONG_MAX LONG_MAX LONG_MIN UCHAR_MAX UINT_MAX",
    "math": "acos atan atan2 ceil ceilf cos exp fabs floor floorf fmax fmin fmod isnan log log10 "
    "log2 lround M_PI pow round sin sqrt tan trunc",
    "stdint": "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t",
    "stdio": "EOF FILE fclose fflush fgetc fgets fopen fprintf fscanf perror printf puts snprintf "
    "sprintf sscanf stderr stdout",
    "stdlib": "abs atof atoi atol atoll calloc drand48 exit EXIT_FAILURE EXIT_SUCCESS free getenv "
    "malloc qsort rand RAND_MAX rand_r random realloc srand srand48 strtod strtol strtoul",
    "string": "memcmp memcpy memmove memset strcat strchr strcmp strcpy strlen strncmp strncpy "
    "strdup strerror strrchr strstr strtok",
    "time": "clock clock_gettime clock_t CLOCKS_PER_SEC ctime difftime time time_t",
}
_CPP_NAMES = {
    "algorithm": "all_of any_of copy_if count count_if find find_if for_each inplace_merge "
    "is_sorted max_element merge min_element none_of remove remove_if replace reverse sort "
    "stable_sort transform unique",
    "array": "array",
    "chrono": "chrono",
    "deque": "deque",
    "fstream": "fstream ifstream ofstream",
    "functional": "bind function",
    "iomanip": "setfill setprecision setw",
    "iostream": "cerr cin cout endl",
    "iterator": "back_inserter istream_iterator ostream_iterator",
    "limits": "numeric_limits",
    "list": "list",
    "map": "map",
    "memory": "make_shared make_unique shared_ptr unique_ptr",
    "numeric": "accumulate iota partial_sum",
    "queue": "priority_queue queue",
    "set": "set",
    "sstream": "istringstream ostringstream stringstream",
    "stdexcept": "invalid_argument logic_error out_of_range runtime_error",
    "string": "getline stoi string to_string",
    "tuple": "make_tuple tie tuple",
    "unordered_map": "unordered_map",
    "unordered_set": "unordered_set",
    "utility": "exchange",
    "vector": "vector",
}
_POSIX_NAMES = {
    "omp.h": "omp_get_max_threads omp_get_num_threads omp_get_thread_num omp_get_wtime "
    "omp_set_num_threads",
    "sys/time.h": "gettimeofday",
    "unistd.h": "gethostname getopt getpid optarg optind sleep usleep",
}
_UNDECLARED = re.compile(
    r"undeclared|not (been )?declared|not a member of 'std|does not name a|incomplete type|"
    r"unknown type name|implicit declaration|no matching function for call|no declaration matches"
)
_COMPILER_HINT = re.compile(
    r"note: (?:'(?:std::)?(?P<name>\w+)' is defined in header '<(?P<header>[\w./]+)>'"
    r"|include '<(?P<c_header>[\w./]+)>' or provide a declaration of '(?P<c_name>\w+)')"
)


def _create_header_table(language: str) -> dict[str, str]:
    is_c = language == "c"
    groups = {f"{stem}.h" if is_c else f"c{stem}": names for stem, names in _C_NAMES.items()}
    groups |= _POSIX_NAMES | ({"stdbool.h": "bool false true"} if is_c else _CPP_NAMES)
    return {name: header for header, names in groups.items() for name in names.split()}


def is_standard_header(name: str) -> bool:
    tables = (_create_header_table(language).values() for language in ("c", "c++"))
    return name == "mpi.h" or any(name in headers for headers in tables)


def get_undeclared_name(diagnostic: Diagnostic) -> str:
    """Returns the identifier whose declaration `diagnostic` reports as missing, or ""."""
    match = re.search(r"'(?:const )?(?:std::)?(\w+)", diagnostic.message)
    return match[1] if match and _UNDECLARED.search(diagnostic.message) else ""


def find_missing_headers(log: BuildLog) -> dict[tuple[str, str], Diagnostic]:
    """Maps each (language, header) that is missing to the first diagnostic that it causes."""
    hints = {
        match["name"] or match["c_name"]: match["header"] or match["c_header"]
        for match in _COMPILER_HINT.finditer(log.text)
    }
    tables = {language: hints | _create_header_table(language) for language in ("c", "c++")}
    missing = dict[tuple[str, str], Diagnostic]()
    for diagnostic in log.diagnostics:
        if header := tables.get(diagnostic.language, {}).get(get_undeclared_name(diagnostic)):
            missing.setdefault((diagnostic.language, header), diagnostic)
    return missing
