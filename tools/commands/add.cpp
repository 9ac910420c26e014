#include "commands/commands.hpp"
#include "filters/fpr_limit.hpp"
#include "filters/hash_spool.hpp"
#include "filters/key_format.hpp"
#include "filters/stored_filter.hpp"

namespace cli {

// The input is read before the lock is taken, so that a slow producer blocks no other writer.
int run_add(const Arguments& arguments) {
  const std::string& path = arguments.filter_path;
  OutputFile output(path);
  output.require_regular_file();
  const KeyFormat key_format =
      resolve_key_format(arguments.key_format, load_filter_info(path), path);
  HashSpool spool(arguments.input, key_format, output);

  output.acquire_lock();
  StoredFilter loaded = load_filter(path);
  if (resolve_key_format(arguments.key_format, loaded.info, path) != key_format) {
    throw_error("{} was replaced by a filter with other key options while the input was read",
                path);
  }
  if (spool.get_key_count() == 0) {
    print_warning("{}: the input had no keys", path);
    return kExitSuccess;
  }
  std::visit(
      [&](auto& filter) {
        spool.add_keys_to(filter);
        require_fpr_within_limit(
            filter, arguments.fpr,
            std::format("Rebuild {} with a larger --count or with --scalable", path));
        save_filter(filter, output);
      },
      loaded.filter);
  return kExitSuccess;
}

}  // namespace cli
