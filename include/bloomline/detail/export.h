/* Compiler-specific annotations for the public headers. */
#ifndef BLOOMLINE_DETAIL_EXPORT_H
#define BLOOMLINE_DETAIL_EXPORT_H

/* The library is built with hidden symbols, and BLOOMLINE_API marks those that users link to. A
 * static build stays hidden, so that a host's shared library does not re-export it. */
#if defined(_WIN32) && defined(BLOOMLINE_BUILDING_SHARED)
#define BLOOMLINE_API __declspec(dllexport)
#elif defined(_WIN32) || defined(BLOOMLINE_BUILDING_STATIC)
#define BLOOMLINE_API
#else
#define BLOOMLINE_API __attribute__((visibility("default")))
#endif

/* An exception's type information must be visible in every module that catches it. */
#ifdef _WIN32
#define BLOOMLINE_EXCEPTION_API
#else
#define BLOOMLINE_EXCEPTION_API __attribute__((visibility("default")))
#endif

/* Marks a parameter that the result borrows, so that the compiler can diagnose a temporary. */
#if defined(__cplusplus) && defined(__has_cpp_attribute)
#if __has_cpp_attribute(clang::lifetimebound)
#define BLOOMLINE_LIFETIME_BOUND [[clang::lifetimebound]]
#elif __has_cpp_attribute(msvc::lifetimebound)
#define BLOOMLINE_LIFETIME_BOUND [[msvc::lifetimebound]]
#endif
#endif
#ifndef BLOOMLINE_LIFETIME_BOUND
#define BLOOMLINE_LIFETIME_BOUND
#endif

#endif
