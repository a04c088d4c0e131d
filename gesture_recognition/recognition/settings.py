"""What users may change about recognition, also while it runs."""

from pydantic import Field, model_validator

from ..core.settings import Mounting


class RecognizerSettings(Mounting):
    model: str = Field("default", description="A shipped model's name, or a model folder.")
    gestures: tuple[str, ...] = Field(("all",), description="The labels to publish, or [all].")
    sensitivity: float = Field(0.5, ge=0, le=1, description="Higher finds more gestures, and more that were not meant.")
    min_range_m: float = Field(0.0, ge=0, le=20, description="Nearer hands do not count (metres).")
    max_range_m: float = Field(20.0, ge=0, le=20, description="Farther hands do not count (metres).")
    region: tuple[float, float, float, float] = Field(
        (0.0, 0.0, 1.0, 1.0), description="Where hands count: left, top, right, bottom, as shares of the image."
    )
    hold_s: float = Field(0.4, ge=0.1, le=5, description="How long a pose must last to begin (seconds).")

    @model_validator(mode="after")
    def _zone_is_not_empty(self) -> "RecognizerSettings":
        left, top, right, bottom = self.region
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise ValueError("region must be [left, top, right, bottom], rising from 0 to 1")
        if self.min_range_m >= self.max_range_m:
            raise ValueError("min_range_m must be less than max_range_m")
        return self
