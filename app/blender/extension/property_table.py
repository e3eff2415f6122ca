"""Every property of Blender's settings, objects, lamps, cameras, materials, worlds and view layers, by what
becomes of it. The names are those of all the releases from 4.2 on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    followed: str = ""
    """The extension reads them, or Blender applies them before or after any engine."""
    no_effect: str = ""
    """On the picture that Cycles converges to."""
    listed: str = ""
    """By a rule in unfollowed.py."""
    listed_as_read: str = ""
    """By the module that reads their owner, wherever it does not follow them."""

    def names(self) -> list[str]:
        return f"{self.followed} {self.no_effect} {self.listed} {self.listed_as_read}".split()


TABLE = {
    "scene.render": Row(
        followed="""resolution_x resolution_y resolution_percentage preview_pixel_size pixel_aspect_x
        pixel_aspect_y fps fps_base frame_map_old frame_map_new film_transparent use_motion_blur
        motion_blur_shutter motion_blur_position use_border border_min_x border_min_y border_max_x
        border_max_y use_crop_to_border use_single_layer use_multiview views stereo_views views_format engine
        use_simplify simplify_subdivision simplify_subdivision_render simplify_child_particles
        simplify_child_particles_render use_simplify_normals use_freestyle line_thickness_mode line_thickness
        image_settings ffmpeg dither_intensity use_placeholder use_overwrite use_file_extension file_extension
        is_movie_format filepath save_output ppm_factor ppm_base use_compositing compositor_device
        compositor_precision compositor_denoise_device compositor_denoise_preview_quality
        compositor_denoise_final_quality use_new_cpu_compositor
        use_sequencer metadata_input use_stamp use_stamp_time use_stamp_date
        use_stamp_frame use_stamp_frame_range use_stamp_camera use_stamp_lens use_stamp_scene use_stamp_note
        use_stamp_marker use_stamp_filename use_stamp_sequencer_strip use_stamp_render_time use_stamp_labels
        use_stamp_memory use_stamp_hostname stamp_note_text stamp_font_size stamp_foreground
        stamp_background""",
        no_effect="""filter_size hair_type hair_subdiv use_high_quality_normals anisotropic_filter threads
        threads_mode use_lock_interface use_render_cache use_persistent_data use_texture_cache
        use_auto_generate_texture_cache use_compositor_frames_cache has_multiple_engines use_spherical_stereo
        sequencer_gl_preview use_sequencer_override_scene_strip simplify_volumes simplify_gpencil
        simplify_gpencil_onplay simplify_gpencil_antialiasing simplify_gpencil_view_fill
        simplify_gpencil_modifier simplify_gpencil_shader_fx simplify_gpencil_tint bake bake_type bake_margin
        bake_margin_type bake_bias bake_samples bake_user_scale use_bake_selected_to_active use_bake_clear
        use_bake_multires use_bake_lores_mesh use_bake_user_scale""",
        listed_as_read="motion_blur_shutter_curve",
    ),
    "scene.cycles": Row(
        followed="""samples preview_samples time_limit use_adaptive_sampling adaptive_threshold
        use_layer_samples use_sample_subset sample_offset sample_subset_length seed use_animated_seed
        use_denoising use_preview_denoising max_bounces diffuse_bounces glossy_bounces transmission_bounces
        volume_bounces transparent_max_bounces sample_clamp_direct sample_clamp_indirect blur_glossy
        caustics_reflective caustics_refractive film_exposure film_transparent_glass pixel_filter_type
        filter_width feature_set dicing_rate preview_dicing_rate max_subdivisions dicing_camera
        offscreen_dicing_scale""",
        no_effect="""device shading_system preview_pause denoiser denoising_prefilter denoising_quality
        denoising_input_passes denoising_use_gpu preview_denoiser preview_denoising_prefilter
        preview_denoising_quality preview_denoising_input_passes preview_denoising_start_sample
        preview_denoising_use_gpu preview_denoising_upscale_quality adaptive_min_samples
        use_preview_adaptive_sampling preview_adaptive_threshold preview_adaptive_min_samples sampling_pattern
        scrambling_distance preview_scrambling_distance auto_scrambling_distance light_sampling_threshold
        direct_light_sampling_type use_light_tree min_light_bounces min_transparent_bounces use_guiding
        use_deterministic_guiding guiding_distribution_type guiding_directional_sampling_type
        use_surface_guiding surface_guiding_probability use_volume_guiding volume_guiding_probability
        guiding_training_samples use_guiding_direct_light use_guiding_mis_weights guiding_roughness_threshold
        bake_type use_auto_tile tile_size debug_bvh_type debug_bvh_layout debug_bvh_time_steps
        debug_use_spatial_splits debug_use_hair_bvh debug_use_compact_bvh debug_use_cpu_avx2
        debug_use_cpu_sse42 debug_use_cuda_adaptive_compile debug_use_hip_adaptive_compile
        debug_use_metal_adaptive_compile debug_use_optix_debug debug_use_texture_cache_eviction
        debug_texture_cache_preserve_unused""",
        listed="""use_fast_gi fast_gi_method ao_bounces ao_bounces_render use_camera_cull camera_cull_margin
        use_distance_cull distance_cull_margin texture_limit texture_limit_render texture_resolution
        texture_resolution_render film_transparent_roughness use_pixel_jitter volume_biased volume_step_rate
        volume_preview_step_rate volume_max_steps""",
        listed_as_read="rolling_shutter_type rolling_shutter_duration",
    ),
    "scene.cycles_curves": Row(listed="shape subdivisions"),
    "object": Row(
        followed="""data type mode parent parent_type parent_vertices parent_bone parent_bone_head_tail_factor
        use_parent_final_indices track_axis up_axis location rotation_quaternion rotation_axis_angle
        rotation_euler rotation_mode scale dimensions delta_location delta_rotation_euler
        delta_rotation_quaternion delta_scale matrix_world matrix_local matrix_basis matrix_parent_inverse
        material_slots active_material modifiers constraints vertex_groups pose add_rest_position_attribute
        show_only_shape_key use_shape_key_edit_mode active_shape_key active_shape_key_index field collision
        soft_body particle_systems rigid_body rigid_body_constraint use_simulation_cache animation_data
        instance_type instance_collection use_instance_vertices_rotation use_instance_faces_scale
        instance_faces_scale is_instancer show_instancer_for_render show_instancer_for_viewport hide_viewport
        hide_render visible_camera visible_diffuse visible_glossy visible_transmission visible_shadow
        visible_volume_scatter is_holdout pass_index color lightgroup light_linking cycles""",
        no_effect="""bound_box active_material_index use_camera_lock_parent lock_location lock_rotation
        lock_rotation_w lock_rotations_4d lock_scale grease_pencil_modifiers shader_effects
        use_grease_pencil_lights lineart empty_display_type empty_display_size empty_image_offset image_user
        empty_image_depth show_empty_image_perspective show_empty_image_orthographic
        show_empty_image_only_axis_aligned use_empty_image_alpha empty_image_side hide_select
        hide_surface_pick hide_probe_volume hide_probe_sphere hide_probe_plane display display_type
        display_bounds_type show_bounds show_name show_axis show_texture_space show_wire show_all_edges
        show_transparent show_in_front use_dynamic_topology_sculpting is_from_instancer is_from_set
        use_mesh_mirror_x use_mesh_mirror_y use_mesh_mirror_z animation_visualization motion_path
        selection_sets active_selection_set shadow_terminator_normal_offset""",
        listed="is_shadow_catcher shadow_terminator_shading_offset shadow_terminator_geometry_offset",
        listed_as_read="visible_raycast",
    ),
    "object.cycles": Row(
        followed="use_motion_blur use_deform_motion motion_steps use_adaptive_subdivision dicing_rate",
        listed="""use_camera_cull use_distance_cull shadow_terminator_offset shadow_terminator_geometry_offset
        ao_distance is_caustics_caster is_caustics_receiver""",
    ),
    "object.light_linking": Row(followed="receiver_collection blocker_collection"),
    "light": Row(
        followed="""type color energy exposure normalize use_temperature temperature temperature_color
        use_shadow use_soft_falloff shadow_soft_size spot_size spot_blend angle shape size size_y spread
        use_nodes node_tree animation_data cycles""",
        no_effect="""diffuse_factor specular_factor transmission_factor volume_factor use_custom_distance
        cutoff_distance use_square show_cone shadow_color shadow_buffer_clip_start shadow_buffer_bias
        shadow_filter_radius shadow_maximum_resolution use_absolute_resolution use_shadow_jitter
        shadow_jitter_overblur shadow_cascade_max_distance shadow_cascade_count shadow_cascade_exponent
        shadow_cascade_fade use_contact_shadow contact_shadow_distance contact_shadow_bias
        contact_shadow_thickness""",
    ),
    "light.cycles": Row(
        followed="max_bounces is_portal use_multiple_importance_sampling", listed="is_caustics_light"
    ),
    "camera": Row(
        followed="""type lens angle angle_x angle_y sensor_fit sensor_width sensor_height ortho_scale shift_x
        shift_y clip_start clip_end dof stereo animation_data panorama_type fisheye_fov fisheye_lens
        latitude_min latitude_max longitude_min longitude_max fisheye_polynomial_k0 fisheye_polynomial_k1
        fisheye_polynomial_k2 fisheye_polynomial_k3 fisheye_polynomial_k4 central_cylindrical_range_u_min
        central_cylindrical_range_u_max central_cylindrical_range_v_min central_cylindrical_range_v_max
        central_cylindrical_radius""",
        no_effect="""lens_unit display_size passepartout_alpha show_passepartout show_limits show_mist
        show_safe_areas show_safe_center show_name show_sensor show_background_images background_images
        composition_guide_color show_composition_center show_composition_center_diagonal
        show_composition_thirds show_composition_golden show_composition_golden_tria_a
        show_composition_golden_tria_b show_composition_harmony_tri_a show_composition_harmony_tri_b""",
        listed_as_read="""custom_mode custom_filepath custom_shader custom_bytecode custom_bytecode_hash
        cycles_custom""",
    ),
    "camera.dof": Row(
        followed="""use_dof focus_object focus_subtarget focus_distance aperture_fstop aperture_blades
        aperture_rotation aperture_ratio"""
    ),
    "camera.stereo": Row(
        followed="""convergence_mode pivot interocular_distance convergence_distance use_pole_merge
        pole_merge_angle_from pole_merge_angle_to""",
        listed_as_read="use_spherical_stereo",
    ),
    "material": Row(
        followed="use_nodes node_tree diffuse_color displacement_method pass_index animation_data cycles",
        no_effect="""surface_render_method blend_method shadow_method alpha_threshold use_transparency_overlap
        show_transparent_back use_backface_culling use_backface_culling_shadow
        use_backface_culling_lightprobe_volume use_raytrace_refraction use_screen_refraction
        use_sss_translucency refraction_depth thickness_mode use_thickness_from_shadow
        volume_intersection_method max_vertex_displacement preview_render_type use_preview_world
        texture_paint_images texture_paint_slots paint_active_slot paint_clone_slot specular_color
        specular_intensity roughness metallic line_color line_priority lineart grease_pencil
        is_grease_pencil""",
        listed="use_transparent_shadow",
    ),
    "material.cycles": Row(
        no_effect="emission_sampling volume_sampling",
        listed="use_bump_map_correction homogeneous_volume volume_interpolation volume_step_rate",
    ),
    "world": Row(
        followed="""color use_nodes node_tree lightgroup animation_data light_settings mist_settings cycles
        cycles_visibility""",
        no_effect="""use_eevee_finite_volume probe_resolution sun_threshold sun_angle use_sun_shadow
        sun_shadow_maximum_resolution sun_shadow_filter_radius use_sun_shadow_jitter
        sun_shadow_jitter_overblur""",
    ),
    "world.cycles": Row(
        no_effect="sampling_method sample_map_resolution volume_sampling volume_interpolation",
        listed="max_bounces use_shadows is_caustics_light homogeneous_volume volume_step_size",
    ),
    "world.cycles_visibility": Row(followed="camera diffuse glossy transmission scatter", no_effect="shadow"),
    "world.mist_settings": Row(followed="start depth falloff", no_effect="use_mist intensity height"),
    "world.light_settings": Row(followed="distance", listed="ao_factor"),
    "layer": Row(
        followed="""use samples material_override world_override use_solid use_sky use_strand use_volumes
        use_motion_blur use_grease_pencil use_freestyle freestyle_settings layer_collection objects depsgraph
        cycles aovs lightgroups pass_alpha_threshold pass_cryptomatte_depth use_pass_cryptomatte_object
        use_pass_cryptomatte_material use_pass_cryptomatte_asset use_pass_combined use_pass_z use_pass_vector
        use_pass_position use_pass_normal use_pass_uv use_pass_mist use_pass_object_index
        use_pass_material_index use_pass_ambient_occlusion use_pass_emit use_pass_environment
        use_pass_diffuse_direct use_pass_diffuse_indirect use_pass_diffuse_color use_pass_glossy_direct
        use_pass_glossy_indirect use_pass_glossy_color use_pass_transmission_direct
        use_pass_transmission_indirect use_pass_transmission_color use_pass_grease_pencil""",
        no_effect="""eevee use_ao use_pass_shadow use_pass_cryptomatte_accurate use_pass_subsurface_direct
        use_pass_subsurface_indirect use_pass_subsurface_color active_aov active_aov_index active_lightgroup
        active_lightgroup_index active_layer_collection has_export_collections""",
    ),
    "layer.cycles": Row(
        followed="""use_denoising denoising_store_passes pass_debug_sample_count use_pass_volume_direct
        use_pass_volume_indirect use_pass_shadow_catcher""",
        listed="""pass_render_time use_pass_volume_scatter use_pass_volume_transmit use_pass_volume_majorant
        denoising_store_motion_passes denoising_pass_follow_reflections
        denoising_pass_use_albedo_roughness_weighting""",
    ),
}
"""By the path to their owner from one of its kind: "light.cycles" is the `cycles` of any light."""
