"""The usual ICU variables of MIMIC's chart events."""

from typing import NamedTuple


class Variable(NamedTuple):
    low: float  # a value outside these is a slip of the hand, or a zero that stands for no reading
    high: float
    items: tuple[int, ...]  # CareVue's, and from 220000 MetaVision's, which MIMIC-IV also uses


VARIABLES = {
    "gcs_eyes": Variable(1, 4, (184, 220739)),
    "gcs_motor": Variable(1, 6, (454, 223901)),
    "gcs_verbal": Variable(1, 5, (723, 223900)),
    "heart_rate": Variable(1, 350, (211, 220045)),
    "systolic": Variable(1, 375, (51, 442, 455, 6701, 220050, 220179, 224167, 225309, 227243)),
    "diastolic": Variable(1, 375, (8368, 8440, 8441, 8555, 220051, 220180, 224643, 225310, 227242)),
    "mean_pressure": Variable(1, 375, (52, 456, 6702, 220052, 220181, 225312)),
    "respiratory_rate": Variable(1, 120, (615, 618, 220210, 224690)),
    "spo2": Variable(1, 100, (646, 834, 220227, 220277)),
    "fio2": Variable(20, 100, (189, 190, 727, 3420, 3422, 223835)),
    "temperature": Variable(25, 45, (676, 678, 223761, 223762)),
    "glucose": Variable(10, 2200, (807, 811, 1529, 220621, 225664, 226537)),
    "ph": Variable(6.3, 8.4, (780, 860, 1126, 4753, 220274, 223830)),
    "height": Variable(100, 250, (920, 1394, 226707, 226730)),
    "weight": Variable(20, 500, (762, 763, 224639, 226512, 226531)),
    "slow_refill": Variable(0, 1, (115, 8377, 223951, 224308)),
}
