// Exits with 0 if wyhash is the one that docs/format.md specifies, at every length up to 200.
#include <wyhash.h>

#include <cstdint>

int main() {
  unsigned char bytes[200];
  for (unsigned i = 0; i < sizeof bytes; ++i) bytes[i] = static_cast<unsigned char>(37 * i + 129);
  std::uint64_t digest = 0;
  for (unsigned size = 0; size <= sizeof bytes; ++size) {
    digest = 3 * digest + wyhash(bytes, size, 0, _wyp);
  }
  return digest == 0xd634d6b88ff50a0b ? 0 : 1;
}
