//! From an input to its blocks, which are parsed on several threads and delivered in file order.
//!
//! 1. [`OpenedInput`] lists the sources of an [`Input`], samples them and resolves the config.
//! 2. `schedule` chooses the shard's byte ranges, the chunk size and the thread count.
//! 3. `chunk` splits the sources into chunks, on prefetch threads where they need decoding.
//! 4. `pool` runs one `task` per chunk, which calls the transform pipeline.
//! 5. [`BlockReader`] takes the blocks in order, and applies the error policy.

mod block_reader;
mod chunk;
mod encoder;
mod hint;
mod input;
mod listing;
mod opened_input;
mod ordered_mutex;
mod ordered_queue;
mod pool;
mod position;
mod prefetch;
mod queries;
mod sampler;
mod schedule;
mod shard;
mod sidecar;
mod sidecar_paths;
mod skipped_lines;
mod source;
mod tally;
mod task;

pub(crate) use block_reader::{BlockReader, BlockView, ErrorPolicy, ReadRequest};
pub(crate) use encoder::{BlockEncoder, EncodeError, EncodedBlock};
pub(crate) use hint::create_error;
pub use input::Input;
#[cfg(feature = "directories")]
pub(crate) use listing::is_data_file;
pub use opened_input::Detected;
pub(crate) use opened_input::OpenedInput;
pub use tally::Tally;
