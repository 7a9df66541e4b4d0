//! The macro behind the declarations in [`super::fields`], which explains their syntax.

macro_rules! fields {
    ($(
        $(#[$doc:meta])*
        $vis:vis $name:ident: $type:ty = $default:expr, range $range:expr
        $(, tag $tag:literal)? $(, get $getter:ident)? $(, set $setter:ident $(then $after:ident)?)?;
    )*) => {
        /// One unit's value of each declared field.
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub struct Values {
            $($(#[$doc])* $vis $name: $type,)*
        }

        impl Default for Values {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        /// The valid range of each declared field.
        #[allow(dead_code, reason = "a field that is neither saved nor set by scripts has no use for its range")]
        pub struct Ranges {
            $($vis $name: ValidRange<$type>,)*
        }

        pub const RANGES: Ranges = Ranges { $($name: $range,)* };

        /// One chunk's column of each declared field.
        #[derive(Debug, Clone)]
        pub(crate) struct Columns {
            $(pub $name: Column<$type>,)*
        }

        impl Columns {
            pub fn new(shared: &Values) -> Self {
                Self { $($name: Column::new(shared.$name),)* }
            }

            pub fn get(&self, row: usize) -> Values {
                Values { $($name: self.$name.get(row),)* }
            }

            pub(super) fn fill(&mut self, first: usize, count: usize, values: &Values) {
                $(self.$name.fill(first, count, values.$name);)*
            }

            pub(super) fn keep(&mut self, rows: &[u16]) {
                $(self.$name.keep(rows);)*
            }

            pub(super) fn append(&mut self, first: usize, other: &Self, count: usize) {
                $(self.$name.append(first, &other.$name, count);)*
            }

            /// Shows the visitor the column of each field that has a tag.
            pub fn visit_saved(visitor: &mut impl ColumnVisitor) {
                $($(
                    let column = SavedColumn {
                        tag: $tag.into(),
                        presence: Presence::UnlessAll($default),
                        range: RANGES.$name,
                        index: 0,
                        get: |rows, _| &rows.values.$name,
                        get_mut: |rows, _| &mut rows.values.$name,
                    };
                    visitor.visit(column, std::convert::identity);
                )?)*
            }
        }

        impl Unit<'_> {$($(
            #[inline]
            pub fn $getter(self) -> $type {
                self.rows.values.$name.get(self.row)
            }
        )?)*}

        impl UnitMut<'_> {$($(
            #[inline]
            pub fn $setter(&mut self, value: $type) {
                self.rows.values.$name.set(self.row, value);
                $(self.$after();)?
            }
        )?)*}

        impl UnitRecord {$(
            $(pub fn $getter(&self) -> $type {
                self.values.$name
            })?

            $(pub fn $setter(&mut self, value: $type) {
                self.values.$name = value;
            })?
        )*}
    };
}
pub(super) use fields;

macro_rules! lists {
    ($($(#[$doc:meta])* $name:ident: $entry:ty, tag $tag:literal;)*) => {
        /// One unit's entries in each declared list.
        #[derive(Debug, Clone, Default, PartialEq)]
        pub(crate) struct Lists {
            $($name: Vec<$entry>,)*
        }

        /// One chunk's column of each declared list.
        #[derive(Debug, Clone, Default)]
        pub(crate) struct ListColumns {
            $($(#[$doc])* pub $name: ListColumn<$entry>,)*
        }

        impl ListColumns {
            pub(super) fn get(&self, row: usize) -> Lists {
                Lists { $($name: self.$name.get(row).to_vec(),)* }
            }

            pub(super) fn set(&mut self, row: usize, lists: &Lists) {
                $(self.$name.set(row, &lists.$name);)*
            }

            pub(super) fn keep(&mut self, rows: &[u16]) {
                $(self.$name.keep(rows);)*
            }

            pub(super) fn append(&mut self, first: usize, other: &Self) {
                $(self.$name.append(first, &other.$name);)*
            }

            pub fn visit_saved(visitor: &mut impl ColumnVisitor) {
                $(visitor.visit_list(SavedList {
                    tag: $tag,
                    get: |rows| &rows.lists.$name,
                    get_mut: |rows| &mut rows.lists.$name,
                });)*
            }
        }
    };
}
pub(super) use lists;
