-- No step relies on the order of rows, and these rewrites cost more to plan than they save here.
SET preserve_insertion_order = false;
SET disabled_optimizers = 'compressed_materialization,common_subplan,in_clause';
