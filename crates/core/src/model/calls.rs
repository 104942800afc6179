//! The allocating forms of a call on a model, written once.

/// Inside the `impl<F, ..>` of a model, builds `x` and `x_with` on its `x_in`.
///
/// ```text
/// pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len);
/// pub fn transform, transform_with(&self, rows) -> [F; self.columns()] = transform_in(scratch_len);
/// pub fn predict, predict_with(&self, rows) -> [i32; 1] = predict_in(scratch_len, sparse_scratch_len);
/// pub fn learn, learn_with(&mut self, input: Input) = learn_in(learning_scratch_len);
/// ```
///
/// The first form returns a `Vec` of one value for each row, the second `OwnedRows` of so many columns, and the
/// third changes the model. The method in brackets sizes the scratch from the rows and the workers. With a second,
/// for sparse rows, the call takes those too. The calling crate needs an `alloc` feature.
#[macro_export]
macro_rules! allocating_forms {
    ($(#[$doc:meta])* pub fn $plain:ident, $with:ident $arguments:tt -> [$value:ty; 1] = $($call:tt)*) => {
        $crate::allocating_forms! {
            @returning $crate::__private::Vec<$value>, 1, |values, _| Ok(values);
            $(#[$doc])* $plain, $with $arguments = $($call)*
        }
    };
    ($(#[$doc:meta])* pub fn $plain:ident, $with:ident $arguments:tt -> [$value:ty; $width:expr] = $($call:tt)*) => {
        $crate::allocating_forms! {
            @returning $crate::OwnedRows<$value>, $width, $crate::OwnedRows::new;
            $(#[$doc])* $plain, $with $arguments = $($call)*
        }
    };
    (@returning $output:ty, $width:expr, $wrap:expr; $(#[$doc:meta])* $plain:ident, $with:ident $arguments:tt = $call:ident($dense:ident);) => {
        $crate::allocating_forms! {
            @taking IntoRows, $dense, $dense, $output, $width, $wrap; $(#[$doc])* $plain, $with $arguments = $call
        }
    };
    (
        @returning $output:ty, $width:expr, $wrap:expr;
        $(#[$doc:meta])* $plain:ident, $with:ident $arguments:tt = $call:ident($dense:ident, $sparse:ident);
    ) => {
        $crate::allocating_forms! {
            @taking IntoFeatures, $dense, $sparse, $output, $width, $wrap; $(#[$doc])* $plain, $with $arguments = $call
        }
    };
    (
        @taking $into:ident, $dense:ident, $sparse:ident, $output:ty, $width:expr, $wrap:expr;
        $(#[$doc:meta])*
        $plain:ident, $with:ident(&$this:ident, $rows:ident $(, $extra:ident: $type:ty)*) = $call:ident
    ) => {
        $(#[$doc])*
        ///
        /// # Errors
        #[doc = concat!("Those of [`", stringify!($call), "`](Self::", stringify!($call), "), and running out of memory.")]
        #[cfg(feature = "alloc")]
        pub fn $plain<'r>(
            &$this,
            $rows: impl $crate::$into<'r, F>,
            $($extra: $type,)*
        ) -> $crate::Result<$output> {
            $this.$with($rows, $($extra,)* $crate::Exec::default())
        }

        #[doc = concat!("[`", stringify!($plain), "`](Self::", stringify!($plain), "), as `exec` says.")]
        ///
        /// # Errors
        #[doc = concat!("Those of [`", stringify!($call), "`](Self::", stringify!($call), "), and running out of memory.")]
        #[cfg(feature = "alloc")]
        pub fn $with<'r>(
            &$this,
            $rows: impl $crate::$into<'r, F>,
            $($extra: $type,)*
            exec: $crate::Exec<'_>,
        ) -> $crate::Result<$output> {
            let rows = $crate::$into::resolved($rows);
            let mut values = $crate::__private::zeroed(rows.len().saturating_mul($width))?;
            let mut scratch = $crate::Owned::new(match $crate::Features::from(rows) {
                $crate::Features::Dense(rows) => $this.$dense(rows.len(), exec.workers()),
                $crate::Features::Sparse(rows) => $this.$sparse(rows.len(), exec.workers()),
            })?;
            $this.$call(rows, $($extra,)* &mut values, scratch.as_mut(), exec)?;
            $wrap(values, $width)
        }
    };
    ($(#[$doc:meta])* pub fn $plain:ident, $with:ident(&mut $this:ident, $input:ident: Rows) = $($call:tt)*) => {
        $crate::allocating_forms!(@learning Rows, IntoRows; $(#[$doc])* $plain, $with($this, $input) = $($call)*);
    };
    ($(#[$doc:meta])* pub fn $plain:ident, $with:ident(&mut $this:ident, $input:ident: Input) = $($call:tt)*) => {
        $crate::allocating_forms!(@learning Input, IntoInput; $(#[$doc])* $plain, $with($this, $input) = $($call)*);
    };
    (
        @learning $form:ident, $into:ident;
        $(#[$doc:meta])*
        $plain:ident, $with:ident($this:ident, $input:ident) = $call:ident($scratch_len:ident);
    ) => {
        $(#[$doc])*
        ///
        /// # Errors
        #[doc = concat!("Those of [`", stringify!($call), "`](Self::", stringify!($call), "), and running out of memory.")]
        #[cfg(feature = "alloc")]
        pub fn $plain<'r>(&mut $this, $input: impl $crate::$into<'r, F>) -> $crate::Result<()> {
            $this.$with($input, $crate::Exec::default())
        }

        #[doc = concat!("[`", stringify!($plain), "`](Self::", stringify!($plain), "), as `exec` says.")]
        ///
        /// # Errors
        #[doc = concat!("Those of [`", stringify!($call), "`](Self::", stringify!($call), "), and running out of memory.")]
        #[cfg(feature = "alloc")]
        pub fn $with<'r>(
            &mut $this,
            $input: impl $crate::$into<'r, F>,
            exec: $crate::Exec<'_>,
        ) -> $crate::Result<()> {
            let input: $crate::$form<'r, F> = $input.into();
            let rows = $crate::Input::from(input).shape().rows;
            let mut scratch = $crate::Owned::new($this.$scratch_len(rows, exec.workers()))?;
            $this.$call(input, scratch.as_mut(), exec)
        }
    };
}
