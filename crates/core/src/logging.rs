//! How fits appear in `defmt` logs.

/// Implements `defmt::Format` for fits. Each has a format string, and the methods or fields that fill it.
///
/// ```text
/// defmt_summaries! {
///     DbscanFit<F, S>: "{} clusters in {} rows", clusters(), labels().len();
/// }
/// ```
#[macro_export]
macro_rules! defmt_summaries {
    ($(
        $(#[$condition:meta])*
        $($fit:ident)::+<F $(, $storage:ident)?>: $format:tt $(, $($member:ident $(($($argument:expr)?))?).+)*;
    )*) => {$(
        $(#[$condition])*
        const _: () = {
            // Its macros look for it by this name.
            use $crate::__private::defmt;

            impl<F: $crate::Float + defmt::Format $(, $storage: AsRef<[u64]>)?> defmt::Format
                for $($fit)::+<F $(, $storage)?>
            {
                fn format(&self, f: defmt::Formatter<'_>) {
                    defmt::write!(f, $format $(, self$(.$member $(($($argument)?))?)+)*);
                }
            }
        };
    )*};
}
