//! Which pairs stand for which rule.

use offuzz_grammar::Restriction::*;
use offuzz_oracle::Rule::{self, *};

use super::Side;
use crate::program::Program;

#[track_caller]
fn tell_apart(rule: Rule, program: fn(Side) -> Program) {
    assert_eq!(
        program(Side::Illegal).run().map_err(|refusal| refusal.rule),
        Err(rule),
        "the illegal program"
    );
    assert_eq!(program(Side::Legal).run().err(), None, "the legal program");
}

/// Makes a test of each illegal and legal pair. It does not compile while a rule has none.
macro_rules! pairs {
    ($($rule:ident $(($restriction:ident))? => $($file:ident::$pair:tt)+;)*) => {
        const _: fn(Rule) = |rule| match rule {
            $($rule $(($restriction))? => {})*
        };
        $(pairs!(@files $rule $(($restriction))?, $($file $pair)+);)*
    };
    (@files $rule:expr, $($file:ident {$($pair:ident),+ $(,)?})+) => {$($(
        #[test]
        fn $pair() {
            tell_apart($rule, super::$file::$pair);
        }
    )+)+};
}

pairs! {
    Static(Name) => limits::{name_with_code, name_of_the_programs_own, one_name_twice};
    Static(Undeclared) =>
        procedures::{call_of_no_procedure}
        limits::{variable_beyond_the_last} structures::{field_beyond_the_last};
    Static(Extent) =>
        limits::{billions_of_cells, cells_that_overflow, negative_extents, upper_bound_that_overflows,
            stride_that_overflows};
    Static(TooLarge) => limits::{a_great_many_statements, a_great_many_items};
    Static(TooDeep) => limits::{deep_branches, deep_expression};
    Static(Structure) =>
        structures::{union_of_two_members, bit_field_beside_another_member, extended_type_in_c,
            structure_that_holds_itself};
    Static(Mapper) =>
        mappers::{mapper_lists_only_what_a_member_points_to, mapper_before_5_0, two_default_mappers, mapper_lists_another_variable, mapper_that_releases,
            default_mapper_leaves_a_member_out, mapper_is_silent_on_an_allocatable};
    Static(OverlappingItems) =>
        structures::{structure_and_its_member_before_5_2, structure_and_its_member_moved_differently,
            members_of_two_elements}
        mappers::{target_beside_a_structure_whose_mapper_lists_it};
    Static(UnlistedMember) =>
        structures::{kernel_names_an_unlisted_member, member_under_defaultmap_firstprivate}
        mappers::{structure_copied_where_only_its_member_is_mapped};
    Static(Alias) =>
        procedures::{atomic_update_calls_a_function_that_reads_its_location}
        arguments::{one_array_by_two_names, global_that_is_also_an_argument}
        pointers::{procedure_gets_two_names_of_one_array, move_alloc_of_a_pointers_target,
            private_copy_of_an_alias};
    Static(Type) =>
        arguments::{presence_is_asked_inside_a_construct, bounds_of_a_fixed_array}
        chunks::{shift_of_another_type}

        pointers::{pointer_to_another_rank}
        base_language::{mixed_operands, too_few_subscripts, constant_out_of_range, narrow_section_length}
        numbers::{unsigned_in_fortran, product_of_unsigned_shorts, greater_of_complex_numbers,
            unsigned_subscript_with_a_lower_bound}
        loops::{linear_real};
    Static(ConstantExpression) =>
        templates::{instance_has_a_subscript_beyond_its_array}
        statics::{division_by_a_named_zero_that_never_runs}
        numbers::{endless_unsigned_loop_in_dead_code}
        base_language::{constant_subscript_in_dead_code, zero_divisor_in_dead_code};
    Static(Role) =>
        procedures::{procedure_reads_a_counter_of_its_caller}
        mappers::{mapper_reads_a_local}
        base_language::{counter_after_its_loop, host_flag_as_data, unlisted_data_as_loop_variable};
    Static(Directive) =>
        choices::{master_in_6_0}
        directives::{no_such_compound, target_data_without_map}
        loops::{target_loop_before_6_0}
        worksharing::{masked_before_5_1}
        storage::{module_procedure_without_declare_target};
    Static(Nesting) =>
        openacc::{update_in_a_compute_region}
        choices::{cancel_of_an_outer_region, worksharing_in_a_scope}
        procedures::{recursion_inside_a_construct, kernel_calls_a_procedure_of_the_host,
            procedure_of_the_device_launches_a_kernel, procedure_leaves_a_kernel_running,
            kernel_takes_the_address_of_a_function}
        arguments::{procedure_frees_its_copy_of_a_pointer}
        pointers::{allocation_in_a_kernel}
        directives::{teams_beside_a_statement, simd_directly_in_teams, device_query_directly_in_teams,
            for_in_for, distribute_outside_teams, parallel_in_simd, simd_in_simd_before_5_0,
            update_on_the_device}
        loops::{loop_with_nothing_to_bind_to, loop_in_parallel_bound_to_teams, orphaned_loop_without_bind,
            atomic_in_loop}
        worksharing::{barrier_in_single, barrier_across_teams}
        exclusion::{critical_in_critical}
        queries::{query_under_order_concurrent, thread_query_in_a_bound_of_distribute}
        host::{output_from_a_task, output_from_single_nowait, output_from_masked}
        devices::{requires_after_a_statement}
        storage::{procedure_with_for_called_in_for};
    Static(LoopForm) =>
        transformations::{more_sizes_than_loops, collapse_reaches_into_the_tiles, lastprivate_of_a_generated_loop,
            loop_construct_on_a_full_unroll, full_unroll_of_an_unknown_count, permutation_repeats_a_loop,
            fused_loop_changes_the_bound_of_another, fortran_simd_on_tiles}
        arguments::{procedure_changes_the_bound_of_its_callers_loop}
        directives::{code_between_collapsed_loops, triangular_collapse_before_5_0,
            bound_changed_by_the_body, bound_changed_by_a_transfer, loop_variable_assigned}
        loops::{triangular_nest_with_a_schedule, inner_bound_is_a_square}
        pointers::{loop_bound_changed_through_an_alias};
    Static(Clause) =>
        openacc::{tiles_of_a_sequential_loop, size_on_a_loop_of_parallel, queues_keyword_on_a_kernel,
            fortran_routine_copies_after_it_returns}
        choices::{merged_task_would_write_the_original, merged_fortran_task_would_share_its_counter}
        clauses::{clause_that_no_leaf_takes, repeated_limit, two_ifs_for_one_leaf, if_names_an_absent_leaf,
            thread_limit_on_target_before_5_1, map_type_of_another_directive, eqv_reduction_in_c,
            minus_reduction_in_6_0}
        loops::{teams_loop_bound_to_a_thread, simdlen_above_safelen, linear_on_distribute,
            conditional_on_distribute}
        worksharing::{nowait_on_parallel_for}
        ordered::{ordered_and_nonmonotonic}
        exclusion::{atomic_read_that_releases, hint_on_an_unnamed_critical}
        defaults::{default_private_in_c_before_5_1, default_on_compound_target_in_6_0,
            two_defaultmaps_for_one_category}
        tasks::{nogroup_with_reduction}
        devices::{traits_from_an_outer_scope_in_c};
    Static(ConflictingLists) =>
        openacc::{reduced_variable_is_only_copied_in}
        devices::{allocator_for_a_reduction_of_teams_loop}
        clauses::{private_and_shared, first_and_last_on_distribute, mapped_twice,
            mapped_and_private_on_target, mapped_and_firstprivate_on_target,
            mapped_and_firstprivate_on_target_simd, mapped_and_firstprivate_before_5_0,
            reduction_on_compound_target_before_5_0, firstprivate_loop_variable,
            listed_simd_variable_before_5_0, one_item_in_two_maps_before_5_2}
        loops::{conditional_item_assigned_in_an_inner_construct}
        syntax_forms::{conditional_item_assigned_by_another_name}
        tasks::{in_reduction_with_another_operator, in_reduction_without_the_task_modifier}
        devices::{allocate_of_a_shared_variable};
    Static(PrivateInBindingRegion) =>
        arguments::{orphaned_reduction_of_a_private_argument, orphaned_reduction_of_a_value}
        clauses::{reduction_on_for_of_a_private, lastprivate_on_distribute_of_a_private,
            counter_of_do_simd_is_private};
    Static(AmbiguousOperand) =>
        choices::{item_of_a_kernels_in_reduction_is_present}
        chunks::{start_changed_in_the_region}
        clauses::{num_teams_of_a_mapped_scalar, if_of_a_private, bound_of_a_firstprivate,
            firstprivate_of_a_present_array_before_5_0, result_mapped_one_way_before_5_2}
        defaults::{section_length_present_under_defaultmap};
    Static(Section) =>
        openacc::{part_of_a_row_is_copied}
        chunks::{shift_by_a_constant, shifted_columns_in_a_map}
        mapping::{stride_in_map, stride_in_update_before_5_0, section_past_the_end,
            columns_mapped_in_dead_code}
        host::{dependences_on_an_array_and_its_elements}

        pointers::{pointer_to_a_section_past_the_end}
        reductions::{reduction_section_before_5_0};
    Static(SharedCounter) =>
        counters::{two_distribute_simd_loops, distribute_simd_in_a_loop}
        host::{deferred_target_maps_its_counter, host_threads_map_one_counter};
    Static(LargePrivate) => clauses::{private_array_of_megabytes};
    Static(Block) =>
        openacc::{atomic_of_a_complex_number}
        worksharing::{statement_between_sections}
        ordered::{ordered_region_without_the_clause, two_ordered_regions,
            doacross_waits_for_a_later_iteration, doacross_without_a_depth, scan_without_inscan,
            inscan_without_scan, scan_with_safelen, atomic_in_a_scan}
        exclusion::{atomic_operand_reads_the_location, atomic_assignment_without_write,
            capture_of_another_location, atomic_max_without_compare_in_c,
            atomic_max_with_compare_in_fortran, atomic_operand_may_be_the_same_element,
            exchange_that_captures_last, atomic_on_an_allocatable_scalar}
        host::{every_host_thread_assigns};
    Static(Unlisted) =>
        openacc::{reduction_implies_no_copy_before_2_7, array_unlisted_under_default_none_of_a_region}
        procedures::{function_pointer_under_defaultmap}
        defaults::{unlisted_under_default_none, unlisted_under_defaultmap_none,
            defaultmap_reaches_an_outer_counter, task_names_a_threads_private}
        counters::{counter_of_do_simd_under_default_none};
    Static(Storage) =>
        openacc::{update_with_subscripts_at_two_levels, linked_variable_in_a_routine_that_no_kernel_calls}
        classes::{variable_length_array_in_cxx}
        statics::{store_to_a_constant, constant_in_a_clause, host_names_a_teams_variable}
        procedures::{procedure_pointer_in_fortran}
        arguments::{intent_in_is_mapped_unasked, whole_assumed_size_is_mapped,
            kernel_names_an_array_parameter_in_c}
        structures::{mapped_bit_field, member_before_5_0, structure_without_declare_reduction,
            firstprivate_structure_behind_a_pointer, private_structure_with_a_pointer}
        mappers::{mapper_of_an_array, defaultmap_of_a_type_with_a_mapper, always_through_a_mapper_before_6_0,
            mapper_named_for_a_whole_array_before_6_0}
        pointers::{allocatable_component_before_5_0, pointer_to_a_global, section_of_an_allocatable_component,
            array_pointer_under_a_default_for_aggregates, scalar_allocatable_before_5_0}
        devices::{depend_object_of_a_device_address}
        numbers::{unsigned_variable_in_fortran}
        storage::{private_global, global_deleted, enter_before_5_2,
            unused_heap_array_in_fortran, procedure_names_an_unmapped_link, firstprivate_pointer,
            section_of_an_allocatable, clause_on_an_argument_in_c, aligned_argument_in_fortran};
    Static(Allocator) =>
        devices::{allocator_that_the_target_does_not_name, allocator_without_dynamic_allocators,
            pool_on_the_target_that_makes_it};
    Static(SyntaxForm) =>
        closures::{lambda_in_c}
        classes::{vector_of_bool, span_before_cxx_20}
        templates::{store_to_the_constant_of_a_template, constexpr_function_reads_a_global,
            construct_names_a_structured_binding, attributes_before_5_1, static_member_that_is_local,
            static_member_in_a_shared_clause}
        statics::{restrict_pointer_in_an_atomic, bind_c_with_an_assumed_shape}
        numbers::{complex_dot_product}
        procedures::{pure_function_calls_another_kind, pure_function_without_intent_before_5_0, function_in_a_concurrent_loop,
            array_statement_calls_a_function_that_is_not_elemental, internal_procedure_names_a_global,
            internal_procedure_with_two_hosts, binding_without_an_object}
        arguments::{column_in_c, optional_argument_as_an_extent}
        syntax_forms::{array_statement_that_carries_a_value, array_statement_over_a_diagonal, array_statement_in_c,
            do_concurrent_into_one_cell, block_before_5_1, local_named_outside_its_block,
            cycle_before_the_end_of_its_loop};
    Overflow =>
        numbers::{negative_real_as_unsigned, unsigned_beyond_a_narrower_signed_type}
        base_language::{sum_too_large, narrowing_conversion, most_negative_value, operand_after_false,
            more_teams_than_an_int};
    DivisionByZero =>
        numbers::{unsigned_division_by_zero}
        base_language::{division_by_zero, division_in_the_branch_not_selected};
    Shift => numbers::{unsigned_shift_by_the_width} base_language::{shift_by_the_width, shift_of_a_negative};
    OutOfBounds =>
        arguments::{extent_beyond_the_argument, subscript_beyond_an_assumed_shape}
        chunks::{start_past_the_end}
        pointers::{subscript_outside_the_allocated_bounds}
        mappers::{length_in_a_mapper_past_the_end}
        base_language::{subscript_past_the_end, section_length_past_the_end}
        syntax_forms::{past_the_end_of_a_sized_array, masked_section_past_the_end};
    Uninitialised =>
        classes::{member_without_an_initial_value_is_read, copy_constructor_reads_what_has_no_value}
        closures::{forall_passes_what_has_no_value}
        procedures::{function_sets_no_result, local_keeps_nothing_from_the_last_call}
        arguments::{intent_out_is_read}
        private_copies::{undefined_variable, private_read_first, firstprivate_of_an_undefined,
            alloc_read_first, from_overwrites_what_the_device_left}
        defaults::{read_under_default_private, read_under_defaultmap_from,
            bound_overwritten_by_defaultmap_from}
        syntax_forms::{local_read_before_it_is_set}
        storage::{map_does_not_copy_a_global};
    TripCount =>
        numbers::{unsigned_counter_below_zero, unsigned_loop_without_trips}
        base_language::{counter_overflows_after_the_last_trip, collapsed_count_overflows}
        loops::{linear_item_overflows};
    NonPositiveLimit =>
        base_language::{no_threads}
        queries::{fewer_teams_than_the_lower_bound}
        tasks::{no_grain};
    Fatal => worksharing::{error_that_is_no_warning} syntax_forms::{stop_that_runs};
    PrivateAcrossTeams =>
        teams::{teams_draw_tickets_from_a_scalar_of_the_target, teams_update_a_firstprivate_of_the_target,
            teams_write_a_private_of_the_target_atomically, two_iterations_update_a_scalar_of_the_target,
            teams_update_an_array_under_defaultmap_firstprivate,
            teams_on_the_host_update_a_scalar_of_the_target, teams_reduce_into_a_scalar_of_the_target,
            loop_of_teams_reduces_into_a_scalar_of_the_target, teams_contribute_to_a_private_of_the_target};
    Race =>
        openacc::{all_gangs_write_one_scalar, gangs_do_not_wait_between_loops,
            tiles_reorder_an_automatic_loop, two_queues_share_an_array,
            firstprivate_value_is_taken_before_the_wait, queued_copy_is_sent_back_before_the_host_waits}
        transformations::{tiles_depend_on_each_other}
        choices::{scope_shares_what_every_thread_writes}
        statics::{teams_write_a_devices_variable}
        arguments::{threads_pass_one_column, threads_pass_an_assumed_shape_on,
            column_is_written_while_a_procedure_has_it}
        teams::{teams_read_a_last_value_in_a_scalar_of_the_target, team_reads_anothers_cell_of_a_firstprivate,
            two_iterations_of_a_composite_loop_rely_on_critical}
        races::{teams_write_one_cell, threads_write_one_cell, iterations_write_one_cell,
            iteration_reads_a_later_ones_cell, iteration_reads_an_earlier_ones_cell,
            lanes_share_a_temporary, lanes_share_a_threads_private, no_barrier_after_distribute,
            no_barrier_before_for, no_barrier_between_trips, barrier_holds_within_one_team,
            every_team_runs_the_whole_for, nested_threads_share_a_private, thread_limit_leaves_many_teams,
            reduction_stops_short_of_teams, reduction_stops_short_of_lanes,
            original_read_before_a_reduction, lastprivate_read_by_another_team,
            firstprivate_of_a_cell_being_written, every_thread_probes, bound_tested_after_the_last_barrier}
        loops::{every_thread_runs_a_loop_bound_to_it, no_barrier_after_loop,
            loop_iterations_share_a_threads_private, concurrent_iterations_share_a_threads_private,
            parallel_loop_without_reduction, dependence_shorter_than_safelen,
            safelen_does_not_order_threads, triangle_meets_its_mirror_image}
        worksharing::{read_after_single_nowait, read_after_for_nowait, no_barrier_after_masked,
            no_barrier_before_single, every_team_has_a_single, sections_write_one_cell}
        ordered::{write_outside_the_ordered_region, read_after_the_ordered_region,
            ordered_holds_within_one_team}
        exclusion::{update_without_atomic, plain_read_beside_atomic_updates,
            atomic_read_beside_atomic_updates, atomic_updates_do_not_commute,
            update_meets_the_earlier_of_two_others, atomic_writes_of_different_values,
            swaps_for_different_values, captured_value_is_stored, criticals_of_different_names,
            critical_beside_atomic, critical_across_teams, last_to_enter_critical_wins}
        tasks::{siblings_write_one_cell, read_before_taskwait, two_in_dependences_order_nothing,
            mutexinoutset_fixes_no_order, firstprivate_is_read_before_the_dependence_is_met,
            every_thread_makes_the_task, taskloop_without_reduction, read_after_taskloop_nogroup}
        host::{host_reads_while_the_target_runs, targets_without_a_dependence,
            taskwait_for_another_variable, target_overtakes_enter_data, host_threads_map_one_array,
            host_single_nowait, filter_changed_by_another_host_thread}
        syntax_forms::{every_thread_writes_a_saved_local}
        pointers::{threads_write_one_cell_by_two_names}
        storage::{every_thread_calls_the_procedure};
    ScheduleDependence =>
        private_copies::{reads_what_an_earlier_iteration_wrote, reads_what_a_later_iteration_writes,
            running_sum_in_a_firstprivate, threads_private_after_the_loop, teams_private_in_the_next_loop}
        worksharing::{threads_private_after_single}
        ordered::{private_carried_across_scan}
        exclusion::{ticket_used_twice};
    LaunchSizeDependence =>
        choices::{level_of_another_depth}
        reductions::{sum_counts_threads, sum_counts_teams, every_thread_sums_the_simd_loop,
            more_threads_than_the_limit}
        worksharing::{filter_names_a_thread_that_may_not_exist}
        exclusion::{atomic_counts_threads}
        queries::{owner_under_a_dynamic_schedule, owner_by_another_chunk_size,
            owning_thread_under_distribute, fewer_threads_than_were_asked_for, teams_without_a_bound,
            thread_limit_of_the_target_around_teams, any_thread_may_run_single, any_thread_may_run_a_task};
    UnspecifiedLastprivate =>
        private_copies::{lastprivate_of_no_iterations, last_iteration_does_not_assign,
            lastprivate_array_assigned_in_part, first_and_last_never_assigned}
        loops::{conditional_item_never_assigned}
        ordered::{scan_of_no_iterations}
        worksharing::{last_section_does_not_assign};
    ReductionMisuse =>
        reductions::{partial_sum_read, partial_sum_assigned, another_operator,
            inner_clause_with_another_operator}
        ordered::{partial_sum_assigned_in_order, prefix_read_in_the_input_phase}
        tasks::{task_contributes_without_in_reduction};
    LinearStep => loops::{linear_item_not_advanced, linear_item_advanced_by_another_step};
    Unjoined =>
        tasks::{task_outlives_its_target, taskwait_leaves_a_grandchild}
        host::{target_nowait_outlives_the_case, target_nowait_outlives_its_data};
    Inexact =>
        numbers::{product_of_parts_rounds, imaginary_part_too_fine}
        base_language::{real_too_fine, real_too_large, division_by_three};
    ReductionOrder =>
        numbers::{imaginary_sum_overflows_in_some_order, real_parts_of_a_sum_overflow_in_some_order}
        syntax_forms::{sum_that_overflows_in_another_order}
        reductions::{some_order_overflows, product_overflows_before_the_zero, real_product_rounds}
        exclusion::{some_order_of_atomic_updates_overflows};
    Unmapped =>
        classes::{span_reaches_beyond_what_is_mapped}
        arguments::{whole_array_is_passed_where_a_section_is_mapped}
        chunks::{kernel_reaches_another_section}
        false_conditions::{host_touches_an_element_outside_the_present_part}
        mapping::{element_outside_the_section, element_outside_the_present_part, whole_array_of_a_section}
        mappers::{element_that_the_mapper_leaves_out}
        storage::{array_passed_in_part}
        reductions::{contribution_outside_the_section};
    ExtendsMapping =>
        chunks::{second_section_of_an_array_variable, section_across_two_that_are_present,
            second_section_of_an_attached_target}
        false_conditions::{skipped_target_extends_a_section, skipped_target_data_extends_a_section,
            skipped_enter_extends_a_section, skipped_exit_extends_a_section, skipped_update_extends_a_section,
            skipped_implicit_map_of_a_part_before_5_1, skipped_reduction_extends_a_section,
            skipped_map_of_a_member_after_its_sibling, map_extends_the_section_of_a_skipped_region}
        mapping::{map_extends_a_section, second_section_of_one_array, update_beyond_the_section,
            implicit_map_of_a_part_before_5_1}
        structures::{structure_after_its_member, member_mapped_after_its_sibling};
    Discontiguous => mapping::{rows_mapped_in_part, columns_updated_before_5_0};
    PartialUnmap =>
        false_conditions::{skipped_exit_through_a_part}
        mapping::{exit_through_a_part}
        structures::{member_left_behind_by_its_sibling};
    LeftMapped =>
        procedures::{local_stays_on_the_device}
        mapping::{enter_without_exit, two_enters_and_one_release};
    NotPresent =>
        openacc::{absent_array_under_default_present, exit_of_absent_data_before_3_1}
        closures::{closure_refers_to_an_array_that_is_not_present}
        false_conditions::{skipped_map_present_of_an_absent_array, skipped_update_present_of_an_absent_array}
        defaults::{absent_under_defaultmap_present}
        devices::{map_present_of_an_absent_array, update_present_of_an_absent_array,
            present_in_unified_memory}
        structures::{unlisted_structure_behind_a_pointer}
        storage::{pointer_to_what_is_not_mapped};
    Dangling => pointers::{read_after_free, read_through_an_alias_after_free, aligned_pointer_without_a_target};
    Allocation => pointers::{allocated_twice, free_of_a_variable} classes::{vector_is_resized_while_it_has_elements};
    OtherBounds =>
        arguments::{reduction_into_an_element, dependence_on_a_part_of_an_array}
        pointers::{whole_array_with_other_bounds};
    Unattached =>
        pointers::{pointer_component_of_a_whole_structure, target_that_was_mapped_by_another_name,
            pointer_whose_target_has_left};
    ChangedWhileMapped =>
        pointers::{freed_while_mapped, attached_pointer_assigned, allocated_while_present_without_a_target};
    BaseNotPresent => pointers::{target_without_its_pointer};
    MappedTwice =>
        openacc::{clause_order_decides_the_copy_out,
            member_is_listed_beside_its_structure}
        pointers::{one_array_by_two_names_at_once, pointers_exchanged_in_a_data_region,
        fortran_pointer_and_its_target_in_one_kernel};
    UnclearDescriptor =>
        arguments::{allocatable_enters_without_its_descriptor}
        pointers::{bounds_of_a_component_that_is_not_copied, component_allocated_after_its_structure_came,
            component_leaves_before_the_structure_it_came_with, update_of_a_structure_with_a_fortran_pointer,
            structure_without_its_pointers_target_before_5_2};
    DeviceAddress =>
        devices::{host_address_passed_as_a_devices, device_address_read_on_the_host, device_address_mapped,
            device_address_of_an_absent_array, device_address_in_a_target_on_the_host,
            buffer_without_is_device_ptr};
    OtherDevice =>
        devices::{present_on_one_device_and_used_on_another}
        pointers::{target_on_another_device_than_its_pointer};
    StaleInUnifiedMemory => devices::{old_value_read_in_unified_memory};
    Static(Scope) =>
        procedures::{procedure_names_a_variable_of_its_caller, caller_names_a_dummy_argument};
    Static(Procedure) =>
        closures::{override_that_nothing_brings_to_the_device, directive_lists_a_lambda, array_is_copied_into_a_parameter}
        templates::{template_with_a_static_variable}
        procedures::{procedure_that_is_never_called, two_procedures_call_each_other,
            function_writes_a_global, pointer_to_a_function_without_indirect}
        arguments::{extent_that_is_written, store_to_intent_in, intent_in_is_mapped_back};
    CallDepth =>
        procedures::{deep_recursion};
    Static(Argument) =>
        arguments::{too_few_arguments, argument_of_another_type, expression_for_an_argument_that_is_written,
            array_smaller_than_its_dummy, assumed_shape_of_another_rank,
            absent_argument_that_is_not_optional, allocatable_dummy_for_a_plain_array,
            sized_local_for_an_assumed_shape, recursion_reduces_into_a_local,
            element_of_an_assumed_shape_begins_an_array, intent_in_is_mapped_back_by_a_callee};
    Absent =>
        arguments::{absent_argument_is_read, absent_scalar_in_a_kernel, absent_array_is_mapped,
            absent_allocatable_is_passed_on_without_its_descriptor};
    CopiedArgument =>
        arguments::{kernel_maps_an_assumed_shape_with_gaps, column_of_an_array_that_is_present,
            kernel_maps_a_constant, intent_out_is_shorter_than_its_argument, two_copies_of_one_array,
            private_copy_of_an_array_with_gaps};
    Static(Selector) =>
        choices::{selector_names_a_construct_that_is_not_around, otherwise_after_a_selector_that_matches,
            condition_at_run_time_in_5_0, other_choice_leaves_a_barrier_alone, call_that_does_not_match_its_variant,
            nothing_as_a_choice_at_run_time, other_choice_leaves_a_fortran_counter_shared};
    Choice =>
        choices::{condition_chooses_the_other_directive, result_depends_on_the_devices_choice};
    Static(Promise) =>
        openacc::{readonly_item_is_reduced}
        choices::{uniform_argument_differs_among_lanes, inbranch_function_is_called_in_every_lane,
            directive_that_is_assumed_absent, routine_under_no_openmp_routines};
    Assertion =>
        choices::{false_assumption, region_is_canceled};
    Static(Building) =>
        statics::{kernel_calls_into_a_shared_library, archive_of_objects_for_link_time_optimisation};
    Static(Closure) =>
        closures::{new_on_the_device, lambda_captures_between_declare_target_directives,
            kernel_writes_the_copy_that_a_lambda_has, kernel_in_a_lambda_that_has_captured_this,
            kernel_maps_what_its_closure_has_captured, closure_in_a_kernel_with_defaultmap,
            closure_ends_before_its_deferred_kernel, firstprivate_closure_holds_a_reference,
            function_object_from_the_host_holds_a_reference, forall_leaves_a_dependence_behind,
            shared_closure_changes_its_copy, host_captures_what_only_the_kernel_knows,
            virtual_call_on_an_object_from_the_host, destructor_with_a_parameter, capture_without_a_closure,
            capture_of_an_argument_that_is_printed_as_a_pointer, lambda_with_two_calls, lambda_in_an_atomic_statement,
            lambda_names_a_global_under_default_none, reduction_into_a_capture, kernel_names_a_member_of_a_function_object};
    Static(Reference) =>
        references::{kernel_takes_a_reference_to_a_scalar_unasked, reference_under_defaultmap,
            reference_under_default_firstprivate, reference_enters_in_6_0, conditional_reference, reference_counts_a_loop,
            reference_to_an_array_is_bound_to_a_pointer, reference_variable_is_reduced_into, this_is_shared,
            explicit_this_beside_a_listed_member, member_is_listed_beside_the_target_of_another,
            target_of_a_member_is_listed_in_5_0}
        classes::{one_reference_for_both_kinds_of_array};
    Static(Class) =>
        references::{method_gets_a_copy_of_its_object}
        classes::{initial_value_in_c, braces_for_a_class_with_a_constructor, constructor_does_not_give_the_identity,
            copy_constructor_of_an_argument, destructor_of_an_array_member, pair_of_three, method_of_a_class_template,
            method_on_the_device_in_a_header, kernel_takes_a_std_complex_unasked, reduction_of_a_std_complex,
            declared_reduction_calls_std_max, mapper_of_a_pair,
            atomic_std_complex, std_complex_in_4_5, section_of_a_std_array};
    Static(Template) =>
        templates::{template_gets_a_variable_for_its_constant, virtual_function_is_a_template};
    Static(Level) =>
        openacc::{vector_loop_in_a_vector_loop, worker_loop_that_all_gangs_run_before_3_1,
            vector_routine_in_a_vector_loop, function_with_a_level,
            routine_that_only_the_host_calls_has_a_coarser_callee, gang_loops_in_one_nest_of_kernels,
            plain_loop_of_kernels_with_an_atomic};
    Static(NestedReduction) =>
        openacc::{inner_loop_lacks_the_reduction, two_loops_lack_their_regions_reduction,
            result_of_gangs_read_in_their_region}
        tasks::{task_contributes_to_a_threads_copy, task_that_never_runs_names_a_threads_copy};
    Static(Unspecified) =>
        openacc::{implicit_routine_before_3_3, block_variable_in_kernels};
    UnclearAttachment =>
        openacc::{structure_is_updated_while_attached, attached_to_what_is_not_present};
    UnclearOnHost =>
        openacc::{region_on_the_host_writes_a_firstprivate_scalar, false_condition_beside_a_queue};
    TooLong =>
        base_language::{millions_of_trips}
        limits::{billions_of_threads, a_great_many_observations, large_array_moved_again_and_again,
            a_great_many_tasks_in_a_chain, private_copies_of_private_copies};
}
