// Point, spot and directional lamps, which have no size.

INLINE OneLightSample lamp_sample(Lamp lamp, float4 viewpoint) {
    const OneLightSample distant = {lamp.direction * -1.0f, lamp.intensity, FAR, 1.0f, true};
    if (lamp.position.w == 0.0f) return distant;
    OneLightSample sample = sample_of_point(lamp.position - viewpoint, lamp.intensity, 1.0f);
    const float strength = saturated(lamp.fade.y - lamp.fade.x * dot_xyz(lamp.direction, sample.direction));
    sample.inverse_pdf *= strength * strength;
    sample.is_delta = true;
    return sample;
}
